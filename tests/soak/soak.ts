// The soak: many runs against the built engine, each with faults at moments that a seed picks. After every step the
// workspace is compared with a model, and the engine must have left no process, no copy and no run that never ends.
// The seed fixes what is done; where exactly a kill lands depends on the machine.
//
// Two windows are open: a real one, and a client with a buffer that the agents' work goes into, whose text is known at
// every moment. Most agents are shell lines; the rest are the bundled OMP.
// It runs through `runIsolated`, so the only processes that it can see, and kill, are its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import * as fc from 'fast-check';
import { dist } from '../../scripts/repository.ts';
import { connectEngine, type EngineClient } from '../../src/client/connect.ts';
import type { EngineCall } from '../../src/common/protocol/engine-api.ts';
import { isActive, isReviewable, type Run } from '../../src/common/run/state.ts';
import { workspaceStateDir } from '../../src/platform/home.ts';
import { envWithHome, otherProcesses, smallDisk } from '../support/isolated.ts';
import { BREAKS, startBrokenModel } from './broken-model.ts';
import { FILES, openProject, workIn, type Work } from './project.ts';
import { isOfIde, startRealWindow } from './real-window.ts';

const PATIENCE_MS = 180_000;
/** Six that wait in the pool, and nine at idle desks. */
const MAX_COPIES = 15;
const STRAGGLER = 'sleep 77777';
/** Each comes in turn, so that a short soak has them all. */
const RUN_FAULTS = ['engine', 'process', 'home disk', 'window', 'cancel', 'process', 'none'] as const;
const DECISION_FAULTS = [
  'engine',
  'workspace disk',
  'rival',
  'window',
  'home disk',
  'engine',
  'command line',
  'process',
] as const;
const MODEL_EVERY = 13;
/** A browser takes seconds to come back, so only some of the window's faults kill it. */
const BROWSER_EVERY = 5;

const { values } = parseArgs({
  options: { runs: { type: 'string', default: '500' }, seed: { type: 'string', default: '1' } },
});
const [runs, seed] = [Number(values.runs), Number(values.seed)];
assert.ok(Number.isInteger(runs) && runs > 0 && Number.isInteger(seed), '--runs and --seed take whole numbers.');

const file = fc.constantFrom(...FILES);
const upTo = (max: number) => fc.noBias(fc.nat(max));
const moment = fc.record({ percent: upTo(100), pick: upTo(1000), pages: upTo(6) });
const rounds = await fc.sample(
  fc.record({
    tasks: fc.array(fc.record({ file, makes: fc.boolean(), follows: fc.boolean(), fails: upTo(11) }), {
      minLength: 1,
      maxLength: 3,
    }),
    edits: fc.tuple(file, file, file),
    unsaved: fc.option(file, { freq: 2 }),
    check: fc.boolean(),
    decision: fc.constantFrom('apply', 'apply', 'apply', 'undo', 'undo', 'reject'),
    moments: fc.tuple(moment, moment, moment),
  }),
  { seed, numRuns: runs },
);
type Round = (typeof rounds)[number];
type Moment = Round['moments'][number];

const [workspace, home] = [smallDisk('workspace'), smallDisk('home')];
const { dir } = workspace;
const stateDir = workspaceStateDir(home.dir, dir);
const project = openProject(dir);
const model = await startBrokenModel();
const env = { ...envWithHome(home.dir), ...model.env };
const realWindow = await startRealWindow(dir, env);
let windowFaults = 0;
const tally: Record<string, number> = {};
const note = (what: string) => void (tally[what] = (tally[what] ?? 0) + 1);

async function until<T>(what: () => string, probe: () => T | Promise<T>) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const value = await probe();
    if (value) return value;
  }
  assert.fail(what());
}

function within<T>(work: Promise<T>, what: string) {
  const done = new AbortController();
  const timeout = sleep(PATIENCE_MS, undefined, done).then(() => assert.fail(`${what} never came back.`));
  return Promise.race([work, timeout]).finally(() => done.abort());
}

let connection: Promise<EngineClient> | undefined;
function window() {
  const own: Promise<EngineClient> = (connection ??= connectEngine({
    install: dist,
    dir,
    env,
    editor: project.editor,
  }));
  return own;
}
const closeWindow = async () => {
  const closing = connection;
  connection = undefined;
  (await closing?.catch(() => undefined))?.close();
};
const callOnce: EngineCall = async (method, params) => within((await window()).call(method, params), method);
/** As a window does, this connects again to an engine that has gone. */
const call: EngineCall = (method, params) =>
  callOnce(method, params).catch(async (error) => {
    if (!/engine stopped/.test(error.message)) throw error;
    await closeWindow();
    return callOnce(method, params);
  });
const runOf = async (runId: string) => (await call('run.get', { runId })).run;

function kill(pid: number) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
const engineProcesses = () => otherProcesses().filter(({ command }) => !isOfIde(command));
const noneLeft = (isLeft: (one: { pid: number; command: string }) => boolean) => {
  const left = () => engineProcesses().filter(isLeft);
  return until(
    () => `Left running: ${JSON.stringify(left())}`,
    () => left().length === 0,
  );
};
async function killEngine() {
  const { pid: engine } = (await window()).info;
  // The real window starts the next engine, which may be on its way already.
  const started = engineProcesses().filter(({ command }) => !command.includes('engine.mjs'));
  const orphans = new Set([engine, ...started.map(({ pid }) => pid)]);
  kill(engine);
  await noneLeft(({ pid }) => orphans.has(pid));
}

const diskOf = (fault: string) => (fault === 'home disk' ? home : workspace);

/** How long each kind of step took when nothing last interrupted it, so that faults land within the next. */
const usualMs = { run: 800, decision: 60 };

async function inject(
  fault: string,
  step: keyof typeof usualMs,
  { percent, pick, pages }: Moment,
  work: Promise<unknown>,
) {
  const { pid: engine } = (await window()).info;
  // The writing itself is a small part of a decision, so half of the faults wait for it.
  if (step === 'decision' && pick % 2 === 0) {
    const begun = Promise.withResolvers();
    const watcher = fs.watch(stateDir, (_, name) => name?.startsWith('journal') && begun.resolve(name));
    await Promise.race([begun.promise, work]).finally(() => watcher.close());
    await sleep(percent / 10);
  } else await sleep((usualMs[step] * percent) / 100);
  if (fault === 'engine') await killEngine();
  if (fault === 'window' && windowFaults++ % BROWSER_EVERY === 0) realWindow.kill();
  if (fault === 'window') await closeWindow();
  if (fault === 'process') {
    const victims = engineProcesses().filter(({ pid }) => pid !== engine);
    if (victims.length > 0) kill(victims[pick % victims.length]!.pid);
  }
  if (fault.endsWith('disk')) {
    const disk = diskOf(fault);
    disk.fill(pages);
    await Promise.race([work.catch(() => {}), sleep(usualMs[step] + pick)]);
    disk.free();
  }
}

async function propose(index: number, round: Round, fault: string) {
  const withModel = index % MODEL_EVERY === 5;
  const lines = round.tasks.slice(0, withModel ? 1 : undefined).map(({ file: target, makes, fails }, at) => {
    const made = makes ? `mkdir -p made/${index}; echo made > made/${index}/${at}; ` : '';
    return `setsid ${STRAGGLER} >/dev/null 2>&1 & ${made}echo run ${index} task ${at} >> ${target}; echo X=1 > .env${fails ? '' : '; exit 3'}`;
  });
  const tasks = lines.map((line, at) => ({
    id: `t${at}`,
    role: 'backend',
    title: `Task ${at}`,
    prompt: `RUN ${line}`,
    dependsOn: at > 0 && round.tasks[at]!.follows ? [`t${at - 1}`] : [],
  }));
  const repair = `sed -i '/^[<=>]\\{7\\}/d' ${FILES.join(' ')}`;
  const command = `case $GOMI_TASK_ID in ${lines.map((line, at) => `t${at}) ${line};;`).join(' ')} *) ${repair};; esac`;
  const [{ pick, percent }] = round.moments;
  if (withModel) model.breakNext({ how: BREAKS[pick % BREAKS.length]!, fraction: percent / 100, skip: index % 2 });
  const { runId } = await call('run.start', {
    request: `Run ${index}`,
    origin: 'ide',
    trust: true,
    acceptPlan: true,
    plan: JSON.stringify({ tasks }),
    options: {
      route: withModel ? { name: 'openai-compatible-api' } : { name: 'command', command },
      check: round.check ? 'test -f a' : null,
    },
  });
  await inject(fault, 'run', round.moments[0], new Promise(() => {}));
  if (fault === 'cancel')
    await call('run.cancel', { runId }).catch((error) => assert.match(error.message, /already ended/));
  let run: Run | undefined;
  await until(
    () => `Stuck, or with finished work that is not offered: ${JSON.stringify(run)}`,
    async () => {
      run = await runOf(runId);
      // An engine does not inherit the last one's leave to accept the plan.
      if (run.status === 'awaiting-plan') await call('plan.accept', { runId }).catch(() => {});
      const hasWork = run.tasks.some(({ status, result }) => status === 'done' && result?.files.length);
      return !isActive(run) && (isReviewable(run) || !hasWork);
    },
  );
  assert.ok(run);
  assert.notEqual(run.status, 'answered', `Every task changes a file: ${JSON.stringify(run)}`);
  if (fault === 'none' && !withModel) usualMs.run = (usualMs.run + run.endedAt! - run.startedAt) / 2;
  assert.deepEqual(
    [run.checking, run.questions, run.tasks.filter(({ status }) => status === 'working')],
    [undefined, [], []],
  );
  if (!withModel && ['none', 'engine', 'window'].includes(fault) && round.tasks.every(({ fails }) => fails))
    assert.equal(run.status, 'proposed', `Such a fault must cost no work: ${JSON.stringify(run)}`);
  note(`${withModel ? 'OMP' : 'command'} run, fault ${fault}: ${run.status}`);
  return run;
}

/** The agents' work as it will be once the proposal is applied. */
async function workAfter({ proposal, tasks }: Run): Promise<Work> {
  const work = { ...project.work() };
  for (const { path } of proposal!.files) {
    assert.ok(FILES.includes(path) || path.startsWith('made/'), `${path} is proposed`);
    work[path] = workIn(path, atob((await call('tree.read', { tree: proposal!.tree, path }))!.base64));
  }
  for (const { id, origin } of tasks.filter(
    (task) => proposal!.taskIds.includes(task.id) && task.route === 'command',
  )) {
    const line = `run ${tasks[0]!.prompt.match(/echo run (\d+)/)![1]} task ${id.slice(1)}\n`;
    if (origin === 'plan')
      assert.equal(Object.values(work).join('').split(line).length, 2, `${line} is not there once`);
  }
  return work;
}

/** Decides with a fault, holds the workspace against what the log then says, and decides again if that did not count. */
async function decide(run: Run, action: 'apply' | 'undo', fault: string, at: Moment, after: Work) {
  const [before, params] = [project.work(), { runId: run.id, tree: run.proposal!.tree }];
  const done = action === 'apply' ? 'applied' : 'undone';
  const succeeds = (client: Promise<{ status: string }>) =>
    client.then(
      ({ status }) => status === done,
      (error) => (error instanceof assert.AssertionError ? Promise.reject(error) : false),
    );
  let claims: boolean[];
  if (fault === 'rival') {
    const rival = await connectEngine({ install: dist, dir, env });
    const rejects = action === 'apply' && at.pick % 2 === 0;
    const other = async () => {
      await sleep((usualMs.decision * at.percent) / 200);
      return rejects
        ? rival.call('proposal.reject', params).then(
            () => true,
            () => false,
          )
        : succeeds(rival.call(`proposal.${action}`, params));
    };
    const both = await within(Promise.all([succeeds(callOnce(`proposal.${action}`, params)), other()]), 'A rival');
    rival.close();
    assert.equal(both.filter(Boolean).length, 1, 'exactly one of two clients decides');
    claims = rejects ? both.slice(0, 1) : both;
  } else if (fault === 'command line') {
    const cli = execa(dist.launcher, [action, run.id], { cwd: dir, env, extendEnv: false, reject: false });
    await Promise.race([cli, sleep(at.percent * 8)]);
    cli.kill('SIGKILL');
    claims = [(await cli).exitCode === 0];
  } else {
    // A decision is often over before a disk can be filled under it.
    if (fault.endsWith('disk') && at.pick % 3 > 0) diskOf(fault).fill(at.pages);
    const attempt = succeeds(callOnce(`proposal.${action}`, params));
    [claims] = await Promise.all([attempt.then((claim) => [claim]), inject(fault, 'decision', at, attempt)]);
  }

  // A decision whose client has gone may still be under way. Until it ends, the disk and the log need not agree.
  const isOrphaned = fault === 'window' || fault === 'command line';
  if (!isOrphaned) {
    // This waits for its turn at the workspace, and so for any recovery.
    await call('proposal.apply', { ...params, dryRun: true }).catch(() => {});
    const { status } = await runOf(run.id);
    assert.ok(status === done || !claims.includes(true), `A client was told "${done}", but the run is ${status}.`);
    note(`${action}, fault ${fault}: ${status === done || status === 'rejected' ? status : 'taken back'}`);
    project.expect(status === done ? after : before, { decided: true });
    if (status === done || status === 'rejected') return status;
  } else note(`${action}, fault ${fault}`);
  // A check that was killed has failed, until the user runs it again.
  const { check } = await runOf(run.id);
  if (action === 'apply' && fault === 'process' && check?.status === 'failed') await call('proposal.check', params);
  const started = performance.now();
  const outcome = await call(`proposal.${action}`, params).catch((error) =>
    assert.match(error.message, /already been/),
  );
  if (outcome) assert.equal(outcome.status, done, JSON.stringify(outcome));
  if (outcome && !run.check) usualMs.decision = (usualMs.decision + performance.now() - started) / 2;
  project.expect(after, { decided: true });
  return done;
}

async function play(index: number, round: Round) {
  if (index % 20 === 0) project.startOver();
  if (round.unsaved) project.openBuffer(round.unsaved);
  const edit = (at: 0 | 1 | 2) => project.edit(round.edits[at], `user ${index} edit ${at}\n`);
  edit(0);
  const before = project.work();
  const run = await propose(index, round, RUN_FAULTS[index % RUN_FAULTS.length]!);
  await noneLeft(({ command }) => command.includes(STRAGGLER));
  edit(1);
  project.expect(before);

  if (isReviewable(run) && round.decision === 'reject') {
    await call('proposal.reject', { runId: run.id });
    project.expect(before);
  } else if (isReviewable(run)) {
    const faultAt = (shift: number) => DECISION_FAULTS[(index + shift) % DECISION_FAULTS.length]!;
    const status = await decide(run, 'apply', faultAt(0), round.moments[1], await workAfter(run));
    if (status === 'applied' && round.decision === 'undo') {
      project.saveBuffer();
      edit(2);
      await decide(run, 'undo', faultAt(3), round.moments[2], before);
    }
  }
  project.saveBuffer();
  await realWindow.expectTyping();
  const copies = () => fs.readdirSync(`${stateDir}/copies`);
  await until(
    () => `${copies().length} copies are left.`,
    () => copies().length <= MAX_COPIES,
  );
}

for (const [index, round] of rounds.entries()) {
  await play(index, round).catch((error) => {
    console.error(
      `Run ${index + 1} of seed ${seed} failed. The engine's log ends:\n${fs.readFileSync(`${stateDir}/engine.log`, 'utf8').slice(-2000)}`,
    );
    throw error;
  });
  if (index % 25 === 24) console.log(`${index + 1} of ${runs} runs`);
}

realWindow.kill();
await killEngine();
assert.deepEqual(
  (await call('run.list', {})).filter(({ status }) => ['planning', 'working'].includes(status)),
  [],
);
const leftOver = () => [
  ...fs.readdirSync(`${stateDir}/copies`).filter((name) => !fs.existsSync(`${stateDir}/copies/${name}/scan.json`)),
  ...fs.globSync('{sandboxes/*,journal*,rescued}', { cwd: stateDir }),
];
await until(
  () => `Left over: ${leftOver().join(', ')}`,
  () => leftOver().length === 0,
);
await execa('git', ['--git-dir', `${stateDir}/store.git`, 'fsck', '--no-dangling']);
await killEngine();
for (const what of Object.keys(tally).sort()) console.log(`${String(tally[what]).padStart(4)}  ${what}`);
console.log(`${String(realWindow.kills()).padStart(4)}  kills of the browser`);
console.log(
  `${String(model.broken()).padStart(4)}  broken replies from the model\nAll held over ${runs} runs of seed ${seed}.`,
);
process.exit(0);
