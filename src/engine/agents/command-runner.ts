import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { paragraphs } from '../../common/text.ts';
import { shellLine } from '../../platform/start-program.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Agent, AgentContext } from './agent.ts';
import { exitError, keepTail } from './process-output.ts';

const MAX_REPLY_CHARS = 1_000_000;

export { shellLine };

/** Runs a shell line in the copy for each turn, with the conversation so far on its standard input. */
export function commandAgent(line: string, sandbox: Sandbox, { taskId, instructions, reporter }: AgentContext): Agent {
  let conversation = instructions;
  return {
    async prompt(text) {
      conversation = paragraphs(conversation, text);
      const call = { callId: randomUUID(), activity: 'running', title: line } as const;
      reporter.tool({ ...call, status: 'running' });
      const child = sandbox.spawn(shellLine(line), { GOMI_TASK_ID: taskId });
      const stdout = keepTail(child.stdout, MAX_REPLY_CHARS);
      const stderr = keepTail(child.stderr, 4000);
      child.stdout.on('data', (chunk: string) => reporter.said(stripVTControlCharacters(chunk)));
      child.stderr.on('data', () => reporter.alive());
      // A program is free not to read its input.
      child.stdin.on('error', () => {}).end(`${conversation}\n`);

      const closed = once(child, 'close').catch(() => {});
      await once(child, 'exit');
      // Something that it left running may hold the pipes open for good.
      await Promise.race([closed, sleep(1000)]);
      reporter.tool({ ...call, status: child.exitCode === 0 ? 'done' : 'failed', output: stderr() });
      if (child.exitCode !== 0) throw exitError('The command', child, stderr() || stdout());
      conversation = paragraphs(conversation, `You replied:\n${stdout()}`);
      return stdout();
    },
  };
}
