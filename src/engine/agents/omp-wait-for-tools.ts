// An OMP extension for workers. OMP gives an MCP server 250 ms, and then starts a turn without its tools.
import { setTimeout as sleep } from 'node:timers/promises';

interface OmpApi {
  on(event: 'before_agent_start', handler: () => Promise<void>): void;
  getActiveTools(): string[];
}

/** OMP gives up on a hook after 30 s. */
const MAX_WAIT_MS = 25_000;

export default function waitForTools(omp: OmpApi): void {
  omp.on('before_agent_start', async () => {
    const deadline = Date.now() + MAX_WAIT_MS;
    while (!omp.getActiveTools().some((name) => name.startsWith('mcp__gomi')) && Date.now() < deadline) await sleep(10);
  });
}
