import { randomUUID } from 'node:crypto';
import { glob, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { head, paragraphs } from '../../../common/text/text.ts';
import type { ResolvedRoute } from '../../../settings/resolve-route.ts';
import { shellLine } from '../../../platform/start-program.ts';
import { type Agent, type AgentContext, UNSEEN_IMAGES } from '../../desks/agent.ts';
import type { Desk } from '../../desks/desk.ts';
import { exitError, keepTail, readLines } from '../../sandbox/process-output.ts';
import { runnable } from '../../secrets/secrets.ts';
import { launchOf } from '../launch.ts';
import { errorLine, followOutput } from './command-output.ts';

const MAX_REPLY_CHARS = 1_000_000;

/** A route's program, or the user's own shell line in its place. */
export type Command = ResolvedRoute & { line?: string };

/** Runs a command in the copy for each turn, and gives it the conversation so far. */
export function commandAgent(command: Command, desk: Desk, context: AgentContext): Agent {
  let conversation = context.instructions;
  return {
    async prompt(text, images = []) {
      const blind = images.length > 0 && UNSEEN_IMAGES;
      conversation = paragraphs(conversation, text, blind);
      const reply = await runCommand(command, conversation, desk, context);
      conversation = paragraphs(conversation, `You replied:\n${reply}`);
      return reply;
    },
  };
}

/** Returns the command's reply, and throws the cause if it has failed. `quiet` keeps its output out of the transcript. */
export async function runCommand(
  command: Command,
  prompt: string,
  desk: Desk,
  context: AgentContext & { quiet?: boolean },
): Promise<string> {
  const { reporter } = context;
  const { sandbox } = desk;
  const name = command.line === undefined ? command.title : 'The command';
  const promptName = `prompt-${randomUUID()}.md`;
  const promptFile = path.join(sandbox.temp.inside, promptName);
  const launch = launchOf(command, context, {
    promptFile,
    temp: sandbox.temp.inside,
    relay: `${sandbox.serviceUrl}/model`,
  });
  const readsFile = launch.argv.some((arg) => arg.includes(promptFile));
  if (readsFile) await writeFile(path.join(sandbox.temp.outside, promptName), prompt, { flag: 'wx' });

  const call = { callId: randomUUID(), activity: 'running', title: command.line ?? command.title } as const;
  reporter.tool({ ...call, status: 'running' });
  const argv = command.line === undefined ? launch.argv : shellLine(runnable(command.line));
  const child = sandbox.spawn(argv, { ...launch.env, GOMI_TASK_ID: context.taskId });
  const output = followOutput(command, reporter);
  const stdout = keepTail(child.stdout, MAX_REPLY_CHARS);
  const stderr = keepTail(child.stderr, 4000);
  const isShown = !context.quiet && command.output !== 'stream-json';
  child.stdout.on('data', (chunk: string) =>
    isShown ? reporter.said(stripVTControlCharacters(chunk)) : reporter.alive(),
  );
  child.stderr.on('data', () => reporter.alive());
  // A program is free not to read its input.
  child.stdin.on('error', () => {}).end(readsFile ? '' : `${prompt}\n`);

  await readLines(child, { maxChars: 2 * MAX_REPLY_CHARS }, output.line);
  for await (const litter of glob(command.litter ?? [], { cwd: desk.dir }))
    if (path.basename(litter) === litter && !litter.endsWith('.'))
      await rm(path.join(desk.dir, litter), { recursive: true });

  const { reply, failure: told } = output.end(stdout());
  const suspect = child.exitCode === 0 && !told && errorLine(reply, stderr());
  const failure = told ?? (suspect && (await desk.collect()).tree === desk.tree ? suspect : undefined);
  reporter.tool(
    { ...call, status: child.exitCode === 0 && !failure ? 'done' : 'failed', output: stderr() },
    call.callId,
  );
  if (child.exitCode === 0 && !failure) return reply;
  const cause =
    child.exitCode === 0 && failure
      ? `${name} reported an error: ${head(failure, 2000)}`
      : exitError(name, child, (told && command.output !== 'stream-json' ? told : stderr()) || told || stdout())
          .message;
  const needsLogin = /\b(401|auth|log ?in|sign ?in|api.key)/i.test(cause) && command.signIn;
  const next = needsLogin || (command.line === undefined && 'Mend the cause, then retry the task.');
  throw new Error(next ? `${cause}\n${next}` : cause);
}
