import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { task, withGomi } from '../support/engine.ts';
import { tempDir } from '../support/files.ts';
import { diskState, numbered, sh } from '../support/review.ts';

const START = `rm -rf ./*; mkdir old; echo gone > old/gone; printf '${numbered(3)}' > edited; chmod 755 edited`;
const AGENT = 'echo agent >> edited; rm -r old; mkdir new; ln -s ../edited new/link';

async function setUp() {
  const dir = tempDir();
  const plan = path.join(tempDir(), 'kill.json');
  const gomi = withGomi(dir, { KILL_PLAN: plan, NODE_OPTIONS: `--import=${import.meta.resolve('./kill-hook.mjs')}` });
  sh(dir, `${START}; ${AGENT}`);
  const applied = diskState(dir);
  sh(dir, START);
  const it = {
    dir,
    gomi,
    states: { proposed: diskState(dir), applied, undone: diskState(dir) },
    engine: await gomi.connect(),
    killAt: (from: string, step: number) => fs.writeFileSync(plan, JSON.stringify({ from, step })),
    async propose() {
      sh(dir, START);
      const runId = await it.engine.startPlan([task('a')], AGENT, { check: null });
      const { proposal } = await it.engine.until(runId, ({ status }) => status === 'proposed');
      return { runId, tree: proposal!.tree };
    },
    /** False if the call came to its end before that step. */
    async isKilled(call: Promise<unknown>) {
      const error = await call.then(() => undefined, String);
      if (error) expect(error).toMatch(/engine (stopped|could not start)/);
      return Boolean(error);
    },
  };
  return it;
}

describe('the real engine, killed', () => {
  // An undo takes the same steps, so a sample of them shows that its own event decides.
  test.each([
    ['each step of apply', 'apply', 1, /^(proposed ){12,}(applied ){3,}applied$/],
    ['every third step of undo', 'undo', 3, /^(applied ){4,}(undone )+undone$/],
  ] as const)('at %s, leaves all or nothing, as its log says', async (_name, action, stride, expected) => {
    const it = await setUp();
    const outcomes: string[] = [];
    let run;
    for (let step = 0, killed = true; killed; step += stride) {
      if (!run) {
        run = await it.propose();
        if (action === 'undo') await it.engine.call('proposal.apply', run);
      }
      it.killAt('journal', step);
      killed = await it.isKilled(it.engine.call(`proposal.${action}`, run));
      if (killed) it.engine = await it.gomi.connect();
      const { status } = await it.engine.run(run.runId);
      expect(diskState(it.dir), `step ${step}`).toEqual(it.states[status]);
      outcomes.push(status);
      if (status === (action === 'apply' ? 'applied' : 'undone')) run = undefined;
    }
    expect(outcomes.join(' ')).toMatch(expected);
  });

  test('at each step of its recovery, still takes the apply back, and keeps what the user saved meanwhile', async () => {
    const it = await setUp();
    const run = await it.propose();
    for (let step = 10; !diskState(it.dir).edited?.includes('agent'); step++) {
      if (step > 10) it.engine = await it.gomi.connect();
      it.killAt('journal', step);
      expect(await it.isKilled(it.engine.call('proposal.apply', run))).toBe(true);
    }
    sh(it.dir, "sed -i '1s/.*/mine/' edited");
    let step = 0;
    do it.killAt('start', step++);
    while (await it.isKilled(it.gomi.connect().then((engine) => (it.engine = engine))));
    expect(step).toBeGreaterThan(3);
    const mine = (state) => ({ ...state, edited: state.edited.replace('line 1', 'mine') });
    expect(diskState(it.dir)).toEqual(mine(it.states.proposed));
    await it.engine.call('proposal.apply', run);
    expect(diskState(it.dir)).toEqual(mine(it.states.applied));
  });
});

describe('an apply that is cut off at an unsaved buffer', () => {
  test.each([
    ['engine', 'edited'],
    ['engine', 'edited and saved'],
    ['engine', 'not yet edited'],
    ['window', 'edited'],
  ] as const)('by losing its %s, with the buffer %s, leaves nothing, so a later undo is whole', async (lost, state) => {
    const it = await setUp();
    const run = await it.propose();
    let buffer: { text: string; version: number } | undefined = { text: `typed\n${numbered(3)}`, version: 1 };
    const text = () => buffer?.text ?? fs.readFileSync(`${it.dir}/edited`, 'utf8');
    let cutOff: (() => void) | undefined = () =>
      lost === 'engine' ? process.kill(window.info.pid, 'SIGKILL') : window.close();
    const editor = {
      buffers: async () => (buffer ? [{ path: 'edited', version: buffer.version, base64: btoa(buffer.text) }] : []),
      async editBuffers([edit]) {
        if (edit.version !== buffer?.version) return false;
        if (!cutOff || state !== 'not yet edited') buffer = { text: atob(edit.base64), version: edit.version + 1 };
        if (!cutOff) return true;
        cutOff();
        cutOff = undefined;
        return new Promise<boolean>(() => {});
      },
    };
    let window = await it.gomi.connect(editor);
    await expect(it.engine.call('proposal.apply', run)).rejects.toThrow();
    buffer = { text: `more\n${buffer.text}`, version: buffer.version + 1 };
    expect(text().includes('agent')).toBe(state !== 'not yet edited');
    if (state === 'edited and saved') {
      fs.writeFileSync(`${it.dir}/edited`, buffer.text);
      buffer = undefined;
    }

    // Another client comes first, and the window's edit waits for the window.
    if (state !== 'edited and saved') await (await it.gomi.connect()).call('proposal.apply', { ...run, dryRun: true });
    window = await it.gomi.connect(editor);
    const mine = `more\ntyped\n${numbered(3)}`;
    await expect.poll(text).toBe(mine);
    await window.call('proposal.apply', run);
    expect(text()).toBe(`${mine}agent\n`);
    await window.call('proposal.undo', run);
    expect(text()).toBe(mine);
    expect(diskState(it.dir)).toEqual({ ...it.states.undone, edited: `755 ${buffer ? numbered(3) : mine}` });
  });
});
