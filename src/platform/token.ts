import { timingSafeEqual } from 'node:crypto';

/** Whether a request's header holds the token, in a time that tells nothing of it. */
export function isToken(header: string | string[] | undefined, token: string): boolean {
  const [given, expected] = [Buffer.from(String(header)), Buffer.from(token)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
