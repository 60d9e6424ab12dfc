import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { expect, vi } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { startBridgeServer } from '../../src/bridge/server/server.ts';
import { startFakeModel, type Reply } from '../support/fake-model.ts';
import { writeFiles, type Files } from '../support/files.ts';
import { isolatedEnv } from '../support/ide.ts';
import { writeOfflineOmpSettings } from '../support/offline-omp.ts';
import { memoryEditor } from './memory-editor.ts';

type Scripted = Reply | (() => Reply);

/** A model that gives the queued replies to requests that offer tools, and then says "Done." */
export async function scriptedModel() {
  const replies: Scripted[] = [];
  const model = await startFakeModel(({ body }) => {
    const reply = (body.tools?.length && replies.shift()) || { text: 'Done.' };
    return typeof reply === 'function' ? reply() : reply;
  });
  const turns = () => model.requests.filter(({ body }) => body.tools?.length);
  return { ...model, replies, turns, last: () => turns().at(-1)!, result: () => turns().at(-1)!.toolResults.at(-1)! };
}

/** A project, a user's home, a scripted model, and ways to run the real OMP in them. */
export async function ompProject(files: Files = {}, settings: object = {}) {
  const model = await scriptedModel();
  const isolated = isolatedEnv(model.env);
  const home = isolated.env.HOME;
  const { PATH, GOMI_HOME, GOMI_TEST_SCRATCH } = isolated.env as Record<string, string>;
  const env = { PATH, GOMI_HOME, GOMI_TEST_SCRATCH, ...model.env, ...writeOfflineOmpSettings(home, settings) };
  const dir = path.join(home, 'my project');
  fs.mkdirSync(dir);
  writeFiles(dir, files);
  const servers: { dispose(): void }[] = [];

  return {
    dir,
    home,
    env,
    model,
    read: (name: string) => fs.readFileSync(path.resolve(dir, name), 'utf8'),
    async openIde(folder = dir) {
      const memory = memoryEditor(folder);
      const server = await startBridgeServer({ editor: memory.editor, lockDir: path.join(home, '.omp', 'ide') });
      servers.push(server);
      return { ...memory, server };
    },
    run: (args: string[], extra: Record<string, string> = {}) =>
      execa(dist.launcher, ['omp', ...args], {
        cwd: dir,
        env: { ...env, ...extra },
        extendEnv: false,
        stdin: 'ignore',
        reject: false,
      }),
    start: (args: string[] = []) => startOmp(dir, env, args),
    async dispose() {
      for (const server of servers) server.dispose();
      model.close();
      await isolated.dispose();
    },
  };
}

/** OMP in its RPC mode, in which a program stands in for the keyboard and the screen. */
async function startOmp(cwd: string, env: NodeJS.ProcessEnv, args: string[]) {
  const child = spawn(dist.launcher, ['omp', '--mode=rpc', ...args], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const messages: any[] = [];
  const settled = new Set<string>();
  createInterface({ input: child.stdout }).on('line', (line) => messages.push(JSON.parse(line)));
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);

  function next(matches: (message: any) => boolean, from = 0) {
    return vi.waitUntil(() => messages.slice(from).find(matches), {
      interval: 10,
      timeout: 60_000,
    });
  }
  async function call(command: object) {
    const id = crypto.randomUUID();
    send({ id, ...command });
    const response = await next((message) => message.id === id);
    expect(response).toMatchObject({ success: true });
    return response.data;
  }
  const isOpenQuestion = ({ id, method }) =>
    /^(select|input)$/.test(method) && !settled.has(id) && !messages.some(({ targetId }) => targetId === id);

  await call({ type: 'get_state' });
  return {
    call,
    status: () => messages.findLast(({ method }) => method === 'setStatus')?.statusText,
    notices: () => messages.filter(({ method }) => method === 'notify').map(({ message }) => message),
    /** Settles when the turn has ended. */
    async prompt(message: string) {
      const from = messages.length;
      await call({ type: 'prompt', message });
      await next(({ type }) => type === 'agent_end', from);
    },
    /** Runs a slash command, and returns what it says. */
    async command(message: string) {
      const from = messages.length;
      await call({ type: 'prompt', message });
      return (await next(({ method }) => method === 'notify', from)).message;
    },
    /** Waits for a question, answers it, and returns it. */
    async answer(value: string, title = /./) {
      const question = await next((message) => isOpenQuestion(message) && title.test(message.title));
      settled.add(question.id);
      if (question.options) expect(question.options).toContain(value);
      send({ type: 'extension_ui_response', id: question.id, value });
      return question;
    },
    async stop() {
      child.kill();
      await once(child, 'exit');
    },
  };
}
