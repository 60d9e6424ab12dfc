import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import type { EngineClient } from '../client/connect.ts';
import type { ApplyOutcome, Conflict, Proposal } from '../common/run/changes.ts';
import { head, paragraphs, plural, tail } from '../common/text/text.ts';
import { subcommand, withEngine, type CommonOptions } from './engine-command.ts';
import { fileJson, fileLines } from './file-list.ts';
import { say, sayJson, tell } from './terminal.ts';
import { watchRun } from './watch-run.ts';

type RunAction<Options> = (engine: EngineClient, runId: string, options: Options) => Promise<void>;

const onRun =
  <Options extends CommonOptions>(action: RunAction<Options>) =>
  (runId: string, options: Options): Promise<void> =>
    withEngine(options, (engine) => action(engine, runId, options));

export function addReviewCommands(program: Command): void {
  subcommand(program, 'diff <RUN>', "print a run's proposal, as a patch that `git apply` takes").action(onRun(diff));
  subcommand(program, 'apply <RUN>', 'approve a proposal and write it to the workspace')
    .option('--force', 'skip a check that is stale, and apply over new failures')
    .option('--dry-run', 'say what would be written, and write nothing')
    .action(onRun(apply));
  subcommand(program, 'reject <RUN>', 'turn a proposal down').action(onRun(reject));
  subcommand(program, 'undo <RUN>', 'take an apply back, keeping your later edits').action(onRun(undo));
  subcommand(program, 'try <RUN>', "open a shell in a sandbox that holds a run's proposal").action(onRun(tryIt));
  subcommand(program, 'cancel <RUN>', 'stop a run, keeping its finished work for review').action(onRun(cancel));
  subcommand(program, 'runs', "list the workspace's runs").action((options: CommonOptions) =>
    withEngine(options, (engine) => listRuns(engine, options)),
  );
}

async function proposalOf(engine: EngineClient, runId: string): Promise<Proposal> {
  const { run } = await engine.call('run.get', { runId });
  if (!run.proposal) throw new Error(`Run ${runId} has no proposal; its status is ${run.status}.`);
  return run.proposal;
}

const diff: RunAction<CommonOptions> = async (engine, runId, { json }) => {
  const { tree, files, leftOut, warnings } = await proposalOf(engine, runId);
  const patch = Buffer.from((await engine.call('proposal.patch', { runId })).base64, 'base64');
  if (json) sayJson({ runId, tree, files: fileJson(files), leftOut, warnings, patch: patch.toString() });
  else if (process.stdout.isTTY) say(patch.toString().trimEnd());
  else process.stdout.write(patch);
};

const apply: RunAction<CommonOptions & { force?: boolean; dryRun?: boolean }> = async (
  engine,
  runId,
  { json, force, dryRun },
) => {
  const { tree } = await proposalOf(engine, runId);
  using _progress = await watchRun(engine, runId);
  const outcome = await engine.call('proposal.apply', { runId, tree, force, dryRun });
  const done = 'files' in outcome;
  if (json) sayJson({ runId, ...outcome });
  if (!done) tell(applyText(runId, outcome));
  else if (!json) say(applyText(runId, outcome));
  process.exitCode = done ? 0 : 1;
};

function applyText(runId: string, outcome: ApplyOutcome): string {
  if (outcome.status === 'conflict') {
    return paragraphs(
      conflictText(outcome.conflicts),
      `The proposal is kept. Resolve it in the IDE, or take your change back and apply again.`,
    );
  }
  if (outcome.status === 'check-failed') {
    const { command, log, newFailures } = outcome.check;
    return paragraphs(
      tail(log, 3000),
      `Nothing was written: \`${command}\` fails with this proposal${newFailures.length > 0 ? ` (${head(newFailures.join(', '), 500)})` : ''}.`,
      `To apply it all the same: gomi apply ${runId} --force`,
    );
  }
  const count = plural(outcome.files.length, 'file');
  return [
    outcome.status === 'applied' ? `Applied ${count}. \`gomi undo ${runId}\` takes it back.` : `Would apply ${count}.`,
    ...fileLines(outcome.files),
    ...outcome.unsaved.map((path) => `${path} has unsaved edits, so it changes in its editor only. Save it there.`),
    ...outcome.reminders.map((command) => `Dependencies changed. Run: ${command}`),
  ].join('\n');
}

const conflictText = (conflicts: readonly Conflict[]): string =>
  ['Nothing was written, because of conflicts:', ...conflicts.map(({ reason }) => `  ${reason}`)].join('\n');

const reject: RunAction<CommonOptions> = async (engine, runId, { json }) => {
  await engine.call('proposal.reject', { runId });
  if (json) sayJson({ runId, status: 'rejected' });
  else say(`Rejected run ${runId}. Nothing was written.`);
};

const cancel: RunAction<CommonOptions> = async (engine, runId, { json }) => {
  await engine.call('run.cancel', { runId });
  if (json) sayJson({ runId, status: 'cancelled' });
  else say(`Cancelled run ${runId}.`);
};

const undo: RunAction<CommonOptions> = async (engine, runId, { json }) => {
  const outcome = await engine.call('proposal.undo', { runId });
  if (json) sayJson({ runId, ...outcome });
  if (outcome.status === 'conflict') tell(conflictText(outcome.conflicts));
  else if (!json) say([`Took back run ${runId}.`, ...fileLines(outcome.files)].join('\n'));
  process.exitCode = outcome.status === 'conflict' ? 1 : 0;
};

const tryIt: RunAction<CommonOptions> = async (engine, runId) => {
  const { tree } = await proposalOf(engine, runId);
  const { file, args, cwd, env } = await engine.call('proposal.try', { runId, tree });
  const where = engine.info.confinement === 'none' ? 'a copy, with no sandbox,' : 'a sandbox';
  tell(
    `This shell is in ${where} that holds the proposal of run ${runId}. Changes here are thrown away; \`exit\` leaves.`,
  );
  // Ctrl+C is for the programs in the shell.
  process.on('SIGINT', () => {});
  const shell = spawn(file, args, { cwd, env, stdio: 'inherit' });
  await once(shell, 'exit');
};

async function listRuns(engine: EngineClient, { json }: CommonOptions): Promise<void> {
  const runs = await engine.call('run.list', {});
  if (json) return sayJson(runs);
  if (runs.length === 0) return say('No runs yet. Start one with `gomi run "REQUEST"`.');
  const lines = runs.map(({ runId, status, files, request, demo }) =>
    [
      runId.padStart(3),
      status.padEnd(13),
      plural(files, 'file').padEnd(9),
      `${demo ? '(demo) ' : ''}${head(request.replace(/\s+/g, ' '), 70)}`,
    ].join('  '),
  );
  say(lines.join('\n'));
}
