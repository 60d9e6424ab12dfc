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
