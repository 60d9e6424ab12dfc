import { existsSync, readFileSync } from 'node:fs';
import { portsIn } from './proc-tables.ts';

/** The TCP ports that have a listener in the calling process's network namespace. */
export function listeningPorts(): number[] {
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((file) => existsSync(file));
  return [...new Set(tables.flatMap((file) => portsIn(readFileSync(file, 'utf8'))))].sort((a, b) => a - b);
}
