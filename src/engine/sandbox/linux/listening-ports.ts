import { existsSync, readFileSync } from 'node:fs';

/** The TCP ports that have a listener in the calling process's network namespace. */
export function listeningPorts(): number[] {
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((file) => existsSync(file));
  const rows = tables.flatMap((file) => [...readFileSync(file, 'utf8').matchAll(/^ *\d+: \w+:(\w{4}) \S+ 0A /gm)]);
  return [...new Set(rows.map(([, port = '']) => parseInt(port, 16)))].sort((a, b) => a - b);
}
