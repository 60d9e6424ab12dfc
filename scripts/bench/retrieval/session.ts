import { mkdtemp, realpath, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { connectEngine, type EngineClient } from '../../../src/client/connect.ts';
import { dist } from '../../repository.ts';

export interface Session extends AsyncDisposable {
  dir: string;
  env: NodeJS.ProcessEnv;
  connect(): Promise<EngineClient>;
}

/** An empty folder and a home for its engine, with embeddings off. */
export async function openSession(): Promise<Session> {
  const temp = await realpath(await mkdtemp(path.join(os.tmpdir(), 'gomi-bench-')));
  const dir = path.join(temp, 'project');
  const env = { PATH: process.env.PATH, HOME: temp, GOMI_HOME: path.join(temp, 'home') };
  const clients: EngineClient[] = [];
  return {
    dir,
    env,
    async connect() {
      const client = await connectEngine({ install: dist, dir, env });
      clients.push(client);
      return client;
    },
    async [Symbol.asyncDispose]() {
      for (const { info } of clients) process.kill(info.pid);
      await Promise.all(clients.map(({ closed }) => closed));
      await rm(temp, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
