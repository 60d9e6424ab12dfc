// An OMP extension for workers. OMP gives an MCP server 250 ms, and then starts a turn without its tools.
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

interface OmpApi {
  on(event: 'before_agent_start', handler: () => Promise<void>): void;
  getActiveTools(): string[];
}

/** OMP gives up on a hook after 30 s. */
const MAX_WAIT_MS = 25_000;

/** One of the user's servers may be broken, and the task then goes on without it. */
const USERS_WAIT_MS = 10_000;

/** OMP rewrites a server's name, and keeps only its letters as they are. */
const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');

export default function waitForTools(omp: OmpApi): void {
  const has = (server: string): boolean =>
    omp.getActiveTools().some((name) => letters(name).startsWith(`mcp${letters(server)}`));
  omp.on('before_agent_start', async () => {
    const start = Date.now();
    const users = JSON.parse(await readFile(process.env.GOMI_MCP_SERVERS ?? '', 'utf8').catch(() => '[]')) as string[];
    while (!has('gomi') && Date.now() < start + MAX_WAIT_MS) await sleep(10);
    while (!users.every(has) && Date.now() < start + USERS_WAIT_MS) await sleep(10);
  });
}
