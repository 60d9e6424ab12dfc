import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import { Log } from './controls.tsx';

const heading: Components['h1'] = ({ children }) => <p className="heading">{children}</p>;

// The page shares the workbench's origin. react-markdown shows HTML as text; these take away what else could act.
const COMPONENTS: Components = {
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt }) => `[image${alt ? `: ${alt}` : ''}]`,
  pre: ({ children }) => <Log label="Code">{children}</Log>,
  // An agent's headings are no part of the page's outline.
  h1: heading,
  h2: heading,
  h3: heading,
  h4: heading,
  h5: heading,
  h6: heading,
};

export default function SafeMarkdown({ text }: { text: string }): ReactNode {
  return <ReactMarkdown components={COMPONENTS}>{text}</ReactMarkdown>;
}
