export interface Target {
  /** Lower case, and in brackets if it is an IPv6 address. */
  host: string;
  port: number;
}

/** Inside a sandbox `localhost` is the sandbox itself, so the user's machine needs another name. */
const USERS_MACHINE = 'host.gomi.internal';
const THIS_MACHINE = new Set([USERS_MACHINE, '127.0.0.1', '[::1]', '0.0.0.0', '[::]', '[::ffff:7f00:1]']);
const MAX_HOST_CHARS = 253;

/** Reads a URL, a `host:port` or a bare host, which means HTTPS. One place has one spelling, so one answer covers it. */
export function parseTarget(text: string): Target | undefined {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.port === '0') return undefined;
  const host = url.hostname.replace(/\.$/, '');
  // The name is shown to the user in a question.
  if (host.length > MAX_HOST_CHARS || !/^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/.test(host)) return undefined;
  return {
    host: THIS_MACHINE.has(host) || host.endsWith('.localhost') ? 'localhost' : host,
    port: Number(url.port) || (url.protocol === 'http:' ? 80 : 443),
  };
}

export function nameOf({ host, port }: Target): string {
  return `${host}:${port}`;
}

/** The name under which a host is asked about, from the way that a user has typed it. */
export function hostName(typed: string): string {
  const target = parseTarget(typed);
  if (target && !target.host.startsWith('*')) return nameOf(target);
  throw new Error(`"${typed}" is not a host. Write it as HOST:PORT, such as example.com:443 or localhost:5432.`);
}

/** `*.example.com` covers every name under that one. */
export function covers(allowed: Target, { host, port }: Target): boolean {
  const sameHost = allowed.host.startsWith('*.') ? host.endsWith(allowed.host.slice(1)) : host === allowed.host;
  return sameHost && port === allowed.port;
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}
