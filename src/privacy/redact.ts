import { createHmac, randomBytes } from 'node:crypto';
import { findSecrets, type Span } from './find-secrets.ts';

export const PLACEHOLDER = /\[redacted-[0-9a-f]{12}\]/g;
/** How many originals a redactor remembers. Past it the oldest can no longer be restored, so their edits are refused. */
const MAX_ORIGINALS = 10_000;
/** How many of them it also looks for where nothing marks them as secrets. */
const MAX_KNOWN = 1000;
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

/**
 * Redacts, and remembers the originals in memory, for text that may come back as an edit. A secret that it has seen is
 * hidden from then on wherever it stands, unless it could be an ordinary word.
 */
export interface Redactor {
  redact: (text: string, part?: Span) => string;
  /** The secrets that it looks for everywhere. */
  known: Set<string>;
  /** For text that is only searched, where a placeholder would itself be found. Nothing is remembered. */
  blank: (text: string) => string;
  /** Puts back the secrets that it knows, and leaves any other placeholder. */
  reveal: (text: string) => string;
  /** Puts the secrets back into a file's new text. Throws if it has a placeholder whose secret is not known. */
  restore: (text: string, original?: string) => string;
}

export function createRedactor(): Redactor {
  const originals = new Map<string, string>();
  const known = new Set<string>();
  const remember = (secret: string): string => {
    const placeholder = placeholderFor(secret);
    originals.set(placeholder, secret);
    if (isDistinctive(secret)) known.add(secret);
    if (originals.size > MAX_ORIGINALS) originals.delete(originals.keys().next().value ?? '');
    if (known.size > MAX_KNOWN) known.delete(known.keys().next().value ?? '');
    return placeholder;
  };
  const reveal = (text: string): string =>
    text.replace(PLACEHOLDER, (placeholder) => originals.get(placeholder) ?? placeholder);
  return {
    known,
    reveal,
    blank: (text) => replaceSecrets(text, undefined, () => '***', known),
    redact(text, part) {
      const before = originals.size;
      const redacted = replaceSecrets(text, part, remember, known);
      // A secret that is new here may stand in the same text a second time, unmarked.
      return originals.size === before ? redacted : replaceSecrets(text, part, remember, known);
    },
    restore(text, original) {
      const restored = reveal(text);
      const unknown = newPlaceholder(restored, original);
      if (!unknown) return restored;
      throw new Error(
        `${unknown} stands for a secret and cannot be written to a file. Read the file again, or leave that line as it is.`,
      );
    },
  };
}

const isDistinctive = (secret: string): boolean =>
  secret.length >= 8 && /[a-z]/i.test(secret) && /\d/.test(secret) && !/^[\da-f]{8,12}$/.test(secret);

/** A copy of JSON data in which each string has been changed. `key` is the name of the nearest field. */
export function mapStrings<T>(data: T, change: (text: string, key: string) => string, key = ''): T {
  if (typeof data === 'string') return change(data, key) as T;
  if (Array.isArray(data)) return data.map((item: unknown) => mapStrings(item, change, key)) as T;
  if (typeof data !== 'object' || data === null) return data;
  const fields = Object.entries(data).map(([name, value]: [string, unknown]) => [
    name,
    mapStrings(value, change, name),
  ]);
  return Object.fromEntries(fields) as T;
}

function placeholderFor(secret: string): string {
  return `[redacted-${createHmac('sha256', KEY).update(secret).digest('hex').slice(0, 12)}]`;
}

function replaceSecrets(
  text: string,
  part: Span | undefined,
  replace: (secret: string) => string,
  known?: Iterable<string>,
): string {
  const [from, to] = part ?? [0, text.length];
  let result = '';
  let done = from;
  for (const span of findSecrets(text, known)) {
    const [start, end] = [Math.max(span[0], from), Math.min(span[1], to)];
    if (start >= end) continue;
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done, to);
}
