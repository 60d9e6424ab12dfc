import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { parse, printParseErrorCode, visit, type ParseErrorCode } from 'jsonc-parser';
import { readAtMost } from './read-at-most.ts';

const MAX_DEPTH = 64;
/** The largest plan, in which every task depends on all before it, has a sixth as many. */
const MAX_VALUES = 200_000;

/** What a chat, a web page, a word processor or Windows puts into JSON, by the text at the error. */
const SLIPS: [RegExp, string][] = [
  [/^```/, 'Remove the code fence.'],
  [/^['‘’“”]/, 'Use straight double quotes.'],
  [/^\u00a0/, 'Replace the no-break space with a plain one.'],
  [/^#/, 'A comment starts with //.'],
  [/^"[^"\n]*\\/, 'Write each backslash twice.'],
];

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

/** Parses JSON as people write it, with comments and trailing commas. The error starts with `what` and gives the line. */
export function parseJsonc(text: string, what: string): unknown {
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  let [depth, values] = [0, 0];
  const count = (): void => {
    if (++values > MAX_VALUES) throw new Error(`${what} holds more than ${MAX_VALUES} values, which is Gomi's limit.`);
  };
  const open = (offset: number): void => {
    count();
    if (++depth > MAX_DEPTH)
      throw new Error(
        `${what} is nested more than ${MAX_DEPTH} deep on line ${lineAt(text, offset)}, which is Gomi's limit.`,
      );
  };
  const close = (): void => {
    depth--;
  };
  const refuse = (error: ParseErrorCode, offset: number): never => {
    const problem = printParseErrorCode(error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    const advice = problem.startsWith('invalid') && SLIPS.find(([slip]) => slip.test(text.slice(offset)))?.[1];
    throw new Error(
      `${what} is not valid JSON: ${problem} on line ${lineAt(text, offset)}.${advice ? ` ${advice}` : ''}`,
    );
  };
  const nesting = { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close };
  visit(text, { ...nesting, onLiteralValue: count, onError: refuse }, options);
  return parse(text, [], options);
}

/** For Gomi's own files, in which the second of two keys would silently void the first, such as a policy's limits. */
export function parseUnambiguous(text: string, what: string): unknown {
  const value = parseJsonc(text, what);
  const open: Set<string>[] = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, offset) {
      if (open.at(-1)?.has(key))
        throw new Error(
          `${what} has "${key}" a second time on line ${lineAt(text, offset)}. Join the two, or remove one.`,
        );
      open.at(-1)?.add(key);
    },
  });
  return value;
}

/** A file's text without its byte order mark. */
export function readUtf8(file: string, maxMebibytes?: number): string {
  const bytes = readAtMost(file, maxMebibytes);
  // UTF-16 without a mark is valid UTF-8, but for its zeros.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}

/** Empty if there is no such file. */
export const readText = (file: string): string => (existsSync(file) ? readUtf8(file) : '');

/** Undefined if the file is missing or empty. */
export const readJsoncFile = (file: string): unknown => parseUnambiguous(readText(file), file);
