// The proxy that the user's own programs go through, which a sandbox's connections must go through too.
import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import type { Environment } from '../environment.ts';
import { nameOf, withoutBrackets, type Target } from './hosts.ts';

export function outerProxyFor(env: Environment, target: Target, scheme: 'http' | 'https'): URL | undefined {
  const variable = (name: string): string => env[name] || env[name.toUpperCase()] || '';
  const proxy = variable(`${scheme}_proxy`) || variable('all_proxy');
  const direct = ['localhost', ...variable('no_proxy').split(/[\s,]+/)];
  if (!proxy || direct.some((entry) => isExcluded(entry.toLowerCase(), target))) return undefined;
  const url = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error(`your proxy is not an HTTP proxy. Set ${scheme}_proxy to one that is`);
}

function isExcluded(entry: string, target: Target): boolean {
  const host = withoutBrackets(target.host);
  const [, network = '', bits] = /^(.+)\/(\d{1,3})$/.exec(entry) ?? [];
  const version = isIP(network);
  if (version && Number(bits) <= (version === 4 ? 32 : 128)) {
    const family = version === 4 ? 'ipv4' : 'ipv6';
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const suffix = entry.replace(/^\*?\.?/, '.');
  return entry === '*' || [host, target.host, nameOf(target)].some((name) => `.${name}`.endsWith(suffix));
}

/** A request to the proxy, with the user's login for it. */
export function requestThrough(
  proxy: URL,
  options: Omit<http.RequestOptions, 'headers'> & { headers: http.OutgoingHttpHeaders },
): http.ClientRequest {
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...options.headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  const host = withoutBrackets(proxy.hostname);
  // Left to itself, TLS would check the proxy's certificate against the Host header.
  const servername = isIP(host) ? '' : host;
  return (proxy.protocol === 'https:' ? https : http).request({
    ...options,
    host,
    port: proxy.port,
    servername,
    headers,
    agent: false,
  });
}
