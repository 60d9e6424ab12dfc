import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isToken } from '../platform/token.ts';

const TICKET_MS = 120_000;

export type Verdict =
  | { kind: 'allow'; path: string }
  /** The address held the token: answer with the cookie, and go on to the same address without it. */
  | { kind: 'sign-in'; cookie: string; location: string }
  | { kind: 'refuse'; status: 401 | 403; reason: string };

/** Decides who may talk to the workbench, which is to say who gets a shell as the user. */
export interface Gate {
  origin: string;
  /** Good for as long as this server runs. */
  token: string;
  /** A token that works once, for a browser's command line, which other users of the machine can read. */
  ticket(): string;
  judge(request: IncomingMessage): Verdict;
}

const secret = (): string => randomBytes(32).toString('base64url');

export function createGate(host: string, port: number): Gate {
  const own = new URL(`http://${host}:${port}`);
  const token = secret();
  const cookieName = `gomi-${port}`;
  const tickets = new Set<string>();

  return {
    origin: own.origin,
    token,
    ticket() {
      const ticket = secret();
      tickets.add(ticket);
      setTimeout(() => tickets.delete(ticket), TICKET_MS).unref();
      return ticket;
    },
    judge({ headers, url: target = '' }) {
      const url = target.startsWith('/') ? URL.parse(own.origin + target) : null;
      // A page's own GET requests have no Origin. A browser's WebSocket always has one.
      const originOk = headers.origin === own.origin || (headers.origin === undefined && !headers.upgrade);
      if (!url || headers.host !== own.host || !originOk) {
        return { kind: 'refuse', status: 403, reason: 'Gomi IDE answers only at the address that `gomi` prints.' };
      }
      const offered = url.searchParams.get('token');
      const signedIn = (headers.cookie ?? '')
        .split(/;\s*/)
        .some((cookie) => cookie.startsWith(`${cookieName}=`) && isToken(cookie.slice(cookieName.length + 1), token));
      if (
        url.pathname === '/' &&
        offered &&
        !headers.upgrade &&
        (tickets.delete(offered) || isToken(offered, token) || signedIn)
      ) {
        url.searchParams.delete('token');
        const cookie = `${cookieName}=${token}; Path=/; HttpOnly; SameSite=Lax`;
        return { kind: 'sign-in', cookie, location: `/${url.search}` };
      }
      if (signedIn) return { kind: 'allow', path: url.pathname };
      return { kind: 'refuse', status: 401, reason: 'This window is not signed in. Run `gomi` to open Gomi IDE.' };
    },
  };
}
