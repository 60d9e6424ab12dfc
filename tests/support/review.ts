import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { CheckResult, UnsavedBuffer } from '../../src/common/run/changes.ts';
import { METHODS, type EngineCall } from '../../src/common/protocol/engine-api.ts';
import { openChanges } from '../../src/engine/changes/changes.ts';
import { makeProposal } from '../../src/engine/review/proposal.ts';
import type { FollowUp, ReviewContext } from '../../src/engine/review/review-context.ts';
import { openReview } from '../../src/engine/review/review.ts';
import { openEventLog } from '../../src/engine/log/event-log.ts';
import { tempDir } from './files.ts';

export const sh = (cwd: string, script: string) =>
  execFileSync('sh', ['-ec', script], { cwd, encoding: 'utf8', stdio: 'pipe' });

export const numbered = (count: number, eol = '\n') =>
  Array.from({ length: count }, (_, i) => `line ${i + 1}${eol}`).join('');

/** Every file, link and folder but `.git`, with its permissions and bytes. Names and bytes are Latin-1, so none is lost. */
export function diskState(dir: string, folder = '', state: Record<string, string> = {}) {
  const at = (file: string) => Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(file, 'latin1')]);
  for (const name of fs.readdirSync(at(folder), 'latin1').filter((name) => name !== '.git')) {
    const file = folder + name;
    const stats = fs.lstatSync(at(file));
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) state[file] = `-> ${fs.readlinkSync(at(file), 'latin1')}`;
    else if (stats.isFile()) state[file] = `${mode} ${fs.readFileSync(at(file), 'latin1')}`;
    else state[`${file}/`] = mode;
    if (stats.isDirectory()) diskState(dir, `${file}/`, state);
  }
  return state;
}

/** A shell script, or a function, that stands for an agent's work in its copy. */
export type Work = string | ((dir: string) => void);

/** The real store, copies, event log and review of one workspace, with the orchestrator's part played by `propose`. */
export async function openReviewed(workspace: string, home = tempDir()) {
  const stateDir = path.join(home, 'state');
  fs.mkdirSync(stateDir, { recursive: true });
  const log = openEventLog(path.join(stateDir, 'events.db'))!;
  let open = true;
  const close = () => {
    if (open) log.close();
    open = false;
  };
  onTestFinished(close);
  const changes = await openChanges({ workspace, stateDir, home });

  const buffers = new Map<string, UnsavedBuffer>();
  const followUps: FollowUp[] = [];
  const checked: string[] = [];
  const hooks: { check?: (tree: string) => Promise<CheckResult['status']>; beforeEdit?: () => void } = {};
  const context: ReviewContext = {
    workspace,
    log,
    editor: {
      buffers: async () => [...buffers.values()],
      async editBuffers(edits) {
        hooks.beforeEdit?.();
        if (edits.some((edit) => buffers.get(edit.path)?.version !== edit.version)) return false;
        for (const edit of edits) buffers.set(edit.path, { ...edit, version: edit.version + 1 });
        return true;
      },
    },
    followUp: (_runId, tasks) => void followUps.push(...tasks),
    async check(runId, { tree, covers }) {
      if (!hooks.check) return undefined;
      checked.push(tree);
      const status = await hooks.check(tree);
      const result = { tree, command: 'test', status, newFailures: [], oldFailures: [], log: '', durationMs: 1 };
      log.append(runId, { type: 'check.finished', covers, result });
      return result;
    },
  };
  const review = await openReview(context, changes);
  const caller = { env: {}, signal: new AbortController().signal };
  const call: EngineCall = async (method, params) =>
    (review.handlers as any)[method](METHODS[method].parse(params), caller);

  /** Runs one task for each piece of work, all from one snapshot, and offers their merge. */
  async function propose(...works: Work[]) {
    const runId = String(Object.keys(log.state().runs).length + 1);
    const base = await changes.snapshot([...buffers.values()]);
    const roles = ['backend', 'frontend', 'qa'] as const;
    const tasks = works.map((_, i) => ({ id: `t${i + 1}`, role: roles[i]!, title: 'Task', prompt: '', dependsOn: [] }));
    const started = { request: 'Do it', attachments: [], demo: false, options: {} };
    log.append(runId, { type: 'run.started', origin: 'cli', confinement: 'none', ...started });
    log.append(runId, { type: 'run.snapshotted', tree: base });
    log.append(runId, { type: 'plan.accepted', plan: { summary: '', tasks } });
    let tree = base;
    for (const [i, work] of works.entries()) {
      const copy = await changes.openCopy(base, { copyFiles: log.state().settings.copyFiles });
      if (typeof work === 'string') sh(copy.dir, work);
      else work(copy.dir);
      const left = await copy.collect();
      await copy.release();
      const result = { ...left, base, summary: '', files: await changes.diff(base, left.tree) };
      log.append(runId, { type: 'task.finished', taskId: `t${i + 1}`, result });
      ({ tree } = await changes.merge(base, tree, left.tree));
    }
    const proposal = await makeProposal(changes, log.run(runId), { base, tree, taskIds: tasks.map(({ id }) => id) });
    log.append(runId, { type: 'proposal.made', proposal });
    log.append(runId, { type: 'run.offered', report: '' });
    /** The parameters that name the run's current proposal. */
    const now = () => ({ runId, tree: log.run(runId).proposal!.tree });
    return {
      runId,
      proposal,
      now,
      state: () => log.run(runId),
      apply: (options = {}) => call('proposal.apply', { ...now(), ...options }),
      undo: () => call('proposal.undo', { runId }),
    };
  }

  return {
    home,
    stateDir,
    log,
    changes,
    context,
    review,
    call,
    propose,
    followUps,
    checked,
    hooks,
    close,
    /** Types into a file without saving. */
    type: (file: string, text: string) => {
      const version = (buffers.get(file)?.version ?? 0) + 1;
      buffers.set(file, { path: file, base64: Buffer.from(text).toString('base64'), version });
    },
    typed: (file: string) => Buffer.from(buffers.get(file)!.base64, 'base64').toString(),
  };
}
