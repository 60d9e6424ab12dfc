import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';

/** Parses JSON as people write it, with comments and trailing commas. The error starts with `what` and gives the line. */
export function parseJsonc(text: string, what: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new Error(`${what} is not valid JSON: ${problem} on line ${line}.`);
}

/** A file's text without its byte order mark, or nothing if there is no such file. */
export const readText = (file: string): string =>
  existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';

/** Undefined if the file is missing or empty. */
export const readJsoncFile = (file: string): unknown => parseJsonc(readText(file), file);

/** Readers see the old text or the new, never half. A link, such as a dotfile manager makes, stays a link. */
export function replacePrivateFile(file: string, text: string): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const temporary = `${target}.${randomUUID()}`;
  writeFileSync(temporary, text, { mode: 0o600, flush: true });
  renameSync(temporary, target);
}
