/** A larger file counts as binary: it is taken or left whole. */
export const MAX_TEXT_BYTES = 16 * 1024 ** 2;
/** So does one with more lines, each of which takes hundreds of bytes to compare. */
export const MAX_TEXT_LINES = 500_000;

export function hasTooManyLines(content: string): boolean {
  return (
    content.length > MAX_TEXT_LINES &&
    !content
      .matchAll(/\r\n?|\n/g)
      .drop(MAX_TEXT_LINES)
      .next().done
  );
}
