import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { dist } from '../../scripts/repository.ts';
import { createGate } from '../../src/workbench/gate.ts';
import { createWindows } from '../../src/workbench/windows.ts';
import { pathWith } from '../routes/support.ts';
import { tempDir } from '../support/files.ts';

test.runIf(process.platform === 'linux')(
  "a link's request that no command line could hold reaches the new window, once",
  async () => {
    const [home, project, request] = [tempDir(), tempDir(), '日 '.repeat(100_000)];
    const windows = createWindows(dist, home, createGate('a.localhost', 1));
    const server = http.createServer().on('upgrade', (...args) => windows.connect(...args));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const env = { DISPLAY: ':0', PATH: pathWith({ chromium: '' }) };
    expect(await windows.launch({ target: { project, request }, env, window: true })).toMatchObject({ opened: true });

    async function toldToNextPage() {
      const page = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}/?folder=${project}`);
      const told: unknown[] = [];
      page.on('message', (data: Buffer) => told.push(JSON.parse(data.toString()).errand));
      await once(page, 'open');
      page.close();
      await once(page, 'close');
      return told.filter(Boolean);
    }
    expect([await toldToNextPage(), await toldToNextPage()]).toEqual([[{ request }], []]);
  },
);
