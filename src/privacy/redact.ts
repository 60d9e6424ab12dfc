import { createHmac, randomBytes } from 'node:crypto';
import { findSecrets, type Span } from './find-secrets.ts';

const PLACEHOLDER = /\[redacted-[0-9a-f]{12}\]/g;
/** How many originals a redactor remembers. Past it the oldest can no longer be restored, so their edits are refused. */
const MAX_ORIGINALS = 10_000;
/** A plain hash would let whoever reads a placeholder test guesses of a weak password. */
const KEY = randomBytes(32);

/**
 * Replaces each secret with a placeholder such as `[redacted-0123456789ab]`, the same one for the same secret while
 * this process lives. With `part`, returns only that span, and still hides the piece of a secret that it cuts through.
 */
export function redact(text: string, part?: Span): string {
  return replaceSecrets(text, part, placeholderFor);
}

/** The first placeholder in `text` that `original` does not have as well. Such a text must not be written to a file. */
export function newPlaceholder(text: string, original = ''): string | undefined {
  const known = new Set(original.match(PLACEHOLDER));
  return text.match(PLACEHOLDER)?.find((placeholder) => !known.has(placeholder));
}

/** Redacts, and remembers the originals in memory, for text that may come back as an edit. */
export interface Redactor {
  redact: (text: string, part?: Span) => string;
  /** Puts the secrets back into a file's new text. Throws if it has a placeholder whose secret is not known. */
  restore: (text: string, original?: string) => string;
}

export function createRedactor(): Redactor {
  const originals = new Map<string, string>();
  const remember = (secret: string): string => {
    const placeholder = placeholderFor(secret);
    originals.set(placeholder, secret);
    if (originals.size > MAX_ORIGINALS) originals.delete(originals.keys().next().value ?? '');
    return placeholder;
  };
  return {
    redact: (text, part) => replaceSecrets(text, part, remember),
    restore(text, original) {
      const restored = text.replace(PLACEHOLDER, (placeholder) => originals.get(placeholder) ?? placeholder);
      const unknown = newPlaceholder(restored, original);
      if (!unknown) return restored;
      throw new Error(
        `${unknown} stands for a secret and cannot be written to a file. Read the file again, or leave that line as it is.`,
      );
    },
  };
}

function placeholderFor(secret: string): string {
  return `[redacted-${createHmac('sha256', KEY).update(secret).digest('hex').slice(0, 12)}]`;
}

function replaceSecrets(text: string, part: Span | undefined, replace: (secret: string) => string): string {
  const [from, to] = part ?? [0, text.length];
  let result = '';
  let done = from;
  for (const span of findSecrets(text)) {
    const [start, end] = [Math.max(span[0], from), Math.min(span[1], to)];
    if (start >= end) continue;
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done, to);
}
