import { Option, type Command } from 'commander';
import type { EngineClient } from '../client/connect.ts';
import type { Params, Result } from '../common/protocol/engine-api.ts';
import { messageOf, UNTRUSTED } from '../common/text/errors.ts';
import { MAX_PLAN_MIB } from '../common/run/limits.ts';
import { COMMAND_ROUTE, ROUTES } from '../common/routes/routes.ts';
import { isActive, type Run } from '../common/run/state.ts';
import { paragraphs, tail } from '../common/text/text.ts';
import { aboutFile } from '../common/text/wording.ts';
import { readUtf8 } from '../platform/jsonc.ts';
import { type CommonOptions, count, repeated, subcommand, withEngine } from './engine-command.ts';
import { fileJson, fileLines } from './file-list.ts';
import { askLine, isInteractive, isYes, say, sayJson, tell } from './terminal.ts';
import { watchRun } from './watch-run.ts';

interface RunOptions extends CommonOptions {
  route?: string;
  agentCommand?: string;
  plan?: string;
  check?: string | false;
  concurrency?: number;
  maxTokens?: number;
  allowHost?: string[];
  follows?: string;
  trust?: boolean;
  yes?: boolean;
}

export function addRunCommand(program: Command): void {
  subcommand(program, 'run <REQUEST>', 'work on a request until there is a proposal; never applies it')
    .addOption(
      new Option('--route <NAME>', 'one route for everyone; `gomi config connect` lists them').conflicts(
        'agentCommand',
      ),
    )
    .option(
      '--agent-command <CMD>',
      "a shell line as everyone's agent, given the prompt on standard input and GOMI_TASK_ID",
    )
    .option('--plan <FILE>', 'skip planning, and use the tasks in this JSON file')
    .option('--check <CMD>', 'the command that checks the proposal')
    .option('--no-check', 'run no check')
    .option('--concurrency <N>', 'tasks at once', count)
    .option('--max-tokens <N>', 'a limit for the whole run', count)
    .option('--allow-host <HOST:PORT>', 'let agents and checks reach this host; repeatable', repeated)
    .option('--follows <RUN>', "continue that run's conversation, or revise its open proposal")
    .option('--trust', 'for this run, allow the workspace, the route and the check')
    .option('--yes', 'accept the plan')
    .action(async (request: string, options: RunOptions, command: Command) => {
      if (options.route !== undefined) await requireRoute(options.route, command);
      try {
        await withEngine(options, (engine) => runToProposal(engine, request, options));
      } catch (error) {
        if (!options.json) throw error;
        tell(messageOf(error));
        sayJson({ runId: null, status: 'failed', files: [], check: 'none', error: messageOf(error) });
        process.exitCode = 1;
      }
    });
}

/** An unknown name is wrong usage. The settings are only loaded for one that is not built in. */
async function requireRoute(name: string, command: Command): Promise<void> {
  if (Object.hasOwn(ROUTES, name)) return;
  const { readUserSettings } = await import('../settings/user-settings.ts');
  const names = Object.keys({ ...ROUTES, ...readUserSettings(process.env).routes });
  if (!names.includes(name)) command.error(`error: there is no route "${name}". The routes are ${names.join(', ')}.`);
}

async function runToProposal(engine: EngineClient, request: string, options: RunOptions): Promise<void> {
  const { agentCommand, route, check, concurrency, maxTokens } = options;
  const { runId, after } = await start(engine, {
    request,
    origin: 'cli',
    follows: options.follows,
    trust: options.trust,
    acceptPlan: options.yes,
    allowHosts: options.allowHost,
    plan: options.plan === undefined ? undefined : readPlan(options.plan),
    options: {
      route:
        agentCommand === undefined
          ? route
            ? { name: route }
            : undefined
          : { name: COMMAND_ROUTE, command: agentCommand },
      check: check === false ? null : check,
      concurrency,
      maxTokens,
    },
  });
  if (engine.info.demoOnly) tell('The policy is demo-only, so the demo runs in the place of every route.');
  const cancel = (): void => void engine.call('run.cancel', { runId }).catch(() => {});
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  using watch = await watchRun(engine, runId, { after, asksPlan: !options.yes });
  const run = await watch.until((current) => !isActive(current));

  const checked = checkOf(run);
  const error =
    run.error ?? run.tasks.find((task) => run.status === 'partial' && task.origin !== 'ceo' && task.error)?.error;
  if (options.json)
    sayJson({
      runId,
      status: run.status,
      files: fileJson(run.proposal?.files ?? []),
      check: checked,
      error,
      report: run.report,
    });
  else if (run.report || run.proposal) say(outcomeText(run));
  if (checked === 'failed') tell(tail(run.check?.log ?? '', 3000));
  if (run.error || run.status === 'cancelled')
    tell(`Run ${runId} ${run.error ? `failed: ${run.error}` : 'was cancelled.'}`);
  process.exitCode = ['proposed', 'answered'].includes(run.status) && checked !== 'failed' ? 0 : 1;
}

function readPlan(file: string): string {
  try {
    return readUtf8(file, MAX_PLAN_MIB);
  } catch (error) {
    throw new Error(`Cannot read the plan file: ${messageOf(error)}`);
  }
}

async function start(engine: EngineClient, params: Params<'run.start'>): Promise<Result<'run.start'>> {
  try {
    return await engine.call('run.start', params);
  } catch (error) {
    if (messageOf(error) !== UNTRUSTED) throw error;
    if (!isInteractive()) throw new Error(`${UNTRUSTED} Pass --trust to allow this run.`);
    if (!isYes(await askLine(`Trust ${engine.info.workspace}? Agents will read its files and run its code. [y/N] `)))
      throw error;
    await engine.call('settings.change', { trusted: true });
    return engine.call('run.start', params);
  }
}

function checkOf({ check, proposal }: Run): 'passed' | 'failed' | 'none' {
  if (!check || check.covers !== proposal?.tree) return 'none';
  return check.status === 'passed' ? 'passed' : 'failed';
}

function outcomeText({ id, report, proposal }: Run): string {
  return paragraphs(
    report,
    proposal && fileLines(proposal.files).join('\n'),
    proposal?.leftOut.map(({ path, reason }) => `Left out: ${path} (${reason})`).join('\n'),
    proposal?.warnings.map(({ path, message }) => `Note: ${aboutFile(path, message)}`).join('\n'),
    proposal &&
      `Nothing has been written. Read it with \`gomi diff ${id}\`, then \`gomi apply ${id}\` or \`gomi reject ${id}\`.`,
  );
}
