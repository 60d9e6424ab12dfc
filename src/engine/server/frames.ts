import { Transform } from 'node:stream';

/** Above the largest request: its attachments, or a window's unsaved buffers. */
const MAX_MESSAGE_MIB = 256;
const MAX_HEADER_BYTES = 1024;
const HEADER_END = '\r\n\r\n';

/**
 * Passes a client's bytes on as they are, and fails at a header that is malformed or announces too much. The JSON-RPC
 * library would hold either without limit.
 */
export function boundedFrames(): Transform {
  let header = '';
  let bodyLeft = 0;
  function check(chunk: Buffer): string | undefined {
    for (let at = 0; at < chunk.length;) {
      const skipped = Math.min(bodyLeft, chunk.length - at);
      [at, bodyLeft] = [at + skipped, bodyLeft - skipped];
      if (skipped > 0) continue;
      header += String.fromCharCode(chunk[at++] ?? 0);
      if (!header.endsWith(HEADER_END) && header.length < MAX_HEADER_BYTES) continue;
      const length = header.endsWith(HEADER_END) && /^content-length: *(\d+)\r$/im.exec(header)?.[1];
      if (!length) return 'A message starts with a Content-Length header.';
      [header, bodyLeft] = ['', Number(length)];
      if (bodyLeft > MAX_MESSAGE_MIB * 1024 ** 2) return `A message holds ${MAX_MESSAGE_MIB} MiB at most.`;
    }
    return undefined;
  }
  return new Transform({
    transform(chunk: Buffer, _, done) {
      const fault = check(chunk);
      done(fault === undefined ? null : new Error(fault), chunk);
    },
  });
}
