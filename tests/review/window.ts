import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { connectEngine } from '../../src/client/connect.ts';
import { isActive } from '../../src/common/run/state.ts';
import type { Ide } from '../support/ide.ts';

/** The review as a user sees it in one folder of a window, with a second client to start runs and to read their state. */
export async function reviewIn(ide: Ide, dir: string) {
  const { page } = ide;
  const engine = await connectEngine({ install: dist, dir, env: ide.env });
  const diff = page.locator('.multiDiffEditor');
  const entry = (file: string) =>
    diff.locator('.multiDiffEntry:visible', { has: page.locator('.header .title.modified', { hasText: file }) });
  const toast = (text: string | RegExp) =>
    page.locator('.notifications-toasts .notification-list-item', { hasText: text }).first();
  let runId = '';
  const run = async () => (await engine.call('run.get', { runId })).run;
  const it = {
    engine,
    diff,
    entry,
    toast,
    run,
    disk: (file: string) => fs.readFileSync(path.join(dir, file), 'latin1'),
    line: (file: string, text: string) => entry(file).locator('.editor.modified .view-line', { hasText: text }).first(),
    titleButton: (name: string) =>
      page.locator('.editor-group-container.active .editor-actions').getByRole('button', { name }),
    dialogButton: (name: string) => page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true }),
    /** Starts a run whose agents are a shell line, and waits for its proposal. */
    async propose(tasks: unknown[], command: string, check: string | null = null) {
      ({ runId } = await engine.call('run.start', {
        request: 'Do it',
        origin: 'cli',
        trust: true,
        acceptPlan: true,
        plan: JSON.stringify({ tasks }),
        options: { route: { name: 'command', command }, check },
      }));
      await expect.poll(async () => isActive(await run())).toBe(false);
      expect(await run()).toMatchObject({ status: 'proposed' });
      return runId;
    },
    async open() {
      await ide.command('Gomi: Review the Proposal');
      await it.titleButton('Approve').waitFor();
    },
    async proposed(file: string) {
      const found = await engine.call('tree.read', { tree: (await run()).proposal!.tree, path: file });
      return found && Buffer.from(found.base64, 'base64').toString('latin1');
    },
    paths: async () => (await run()).proposal!.files.map((file) => file.path),
    becomes: (status: string) => expect.poll(async () => (await run()).status).toBe(status),
  };
  return it;
}
