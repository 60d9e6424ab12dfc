import type { Response } from 'undici';

const MAX_LINE_CHARS = 32_000_000;

/** A response's lines as they arrive. Not readline, whose stream throws where nobody listens if the request is aborted. */
export async function* linesOf({ body }: Response): AsyncGenerator<string> {
  let rest = '';
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_CHARS) throw new Error('The server sent a line of over 32 MB');
    yield* lines;
  }
  yield rest;
}
