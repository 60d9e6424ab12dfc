import { announcesSecret } from '../../privacy/find-secrets.ts';
import { secrets } from './secrets.ts';

/** Enough of what has gone before to hold the start of a private key. */
const CONTEXT_CHARS = 8000;
/** No secret is longer, so a longer line need not be waited for. */
const MAX_HELD_CHARS = 20_000;

export interface RedactedStream {
  write(text: string): void;
  /** What can be shown so far, redacted. Unless `whole`, it holds back what the next piece could turn into a secret. */
  take(whole: boolean): string;
}

/** Text that arrives in pieces, any of which may end in the middle of a secret. */
export function redactedStream(): RedactedStream {
  let text = '';
  let taken = 0;
  return {
    write: (more) => void (text += more),
    take(whole) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const line = text.slice(lineStart);
      // A result's notes are kept in one piece too, so that they can be found and erased.
      const waitsForLine = announcesSecret(line) || line.includes('"findings"');
      const safe = waitsForLine ? lineStart : Math.max(lineStart, text.lastIndexOf(' ') + 1);
      const end = whole || text.length - Math.max(safe, taken) > MAX_HELD_CHARS ? text.length : Math.max(safe, taken);
      if (end === taken) return '';
      const shown = secrets.redact(text.slice(0, end), [taken, end]);
      taken = Math.min(end, CONTEXT_CHARS);
      text = text.slice(end - taken);
      return shown;
    },
  };
}
