import { lazy, memo, Suspense, type ReactNode } from 'react';
import { Boundary } from './boundary.tsx';

const SafeMarkdown = lazy(() => import('./safe-markdown.tsx'));

/** Parsing is not linear on every input, so a text longer than any real report is shown as it is. */
const MAX_PARSED_CHARS = 30_000;

/** An agent's text. Until the parser has loaded, it shows as plain text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className="verbatim">{text}</p>;
  return (
    <div className="markdown">
      {text.length > MAX_PARSED_CHARS ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <Suspense fallback={plain}>
            <SafeMarkdown text={text} />
          </Suspense>
        </Boundary>
      )}
    </div>
  );
});
