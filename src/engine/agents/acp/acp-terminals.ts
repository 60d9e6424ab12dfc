// ACP's terminals: the commands that an agent has Gomi run for it, each as a process of its own in the agent's sandbox.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import * as acp from '@agentclientprotocol/sdk';
import type { Sandbox } from '../../sandbox/sandbox.ts';

const MAX_OUTPUT_BYTES = 1_000_000;
/** A job in the background keeps the output open, so after an exit the rest of it is awaited only this long. */
const DRAIN_MS = 200;

/** Nobody is there to answer a prompt. npm's logs would go to its cache, and a desk whose cache has changed is closed. */
const UNATTENDED = {
  CI: 'true',
  TERM: 'dumb',
  NO_COLOR: '1',
  EDITOR: 'true',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
  npm_config_update_notifier: 'false',
  npm_config_logs_dir: '/tmp/npm-logs',
};

interface Terminal {
  child: ChildProcess;
  ended: Promise<acp.TerminalExitStatus>;
  output(): acp.TerminalOutputResponse;
}

export interface Terminals {
  create(request: acp.CreateTerminalRequest): acp.CreateTerminalResponse;
  get(terminalId: string): Terminal;
  /** Ends the command. What it has left in the background after an ordinary exit lasts until the task ends. */
  kill(terminalId: string): void;
  release(terminalId: string): void;
  /** How many have been created. */
  count(): number;
}

export function openTerminals(sandbox: Sandbox): Terminals {
  const open = new Map<string, Terminal>();
  let created = 0;
  function get(terminalId: string): Terminal {
    const terminal = open.get(terminalId);
    if (!terminal) throw acp.RequestError.resourceNotFound(terminalId);
    return terminal;
  }
  const kill = (terminalId: string): void => void get(terminalId).child.kill('SIGKILL');
  return {
    get,
    kill,
    count: () => created,
    create(request) {
      const terminalId = String(++created);
      open.set(terminalId, startTerminal(request, sandbox));
      return { terminalId };
    },
    release(terminalId) {
      kill(terminalId);
      open.delete(terminalId);
    },
  };
}

function startTerminal(request: acp.CreateTerminalRequest, sandbox: Sandbox): Terminal {
  const { command, args = [], env = [], cwd, outputByteLimit } = request;
  // One stream for both outputs keeps their order.
  const argv = ['/bin/sh', '-c', 'exec 2>&1 </dev/null; cd "$0" && exec "$@"', cwd ?? sandbox.cwd, command, ...args];
  const child = sandbox.spawn(argv, { ...UNATTENDED, ...Object.fromEntries(env.map((one) => [one.name, one.value])) });

  const limit = Math.min(outputByteLimit || MAX_OUTPUT_BYTES, MAX_OUTPUT_BYTES);
  let kept = Buffer.alloc(0);
  let truncated = false;
  child.stdout.on('data', (chunk: Buffer) => {
    truncated ||= kept.length + chunk.length > limit;
    kept = Buffer.concat([kept, chunk]).subarray(-limit);
  });

  const drained = new Promise((done) => child.stdout.on('close', done));
  let exitStatus: acp.TerminalExitStatus | undefined;
  const ended = once(child, 'exit').then(async () => {
    await Promise.race([drained, sleep(DRAIN_MS)]);
    return (exitStatus = { exitCode: child.exitCode, signal: child.signalCode });
  });
  // Whoever waits for it hears of a failed start.
  ended.catch(() => {});
  return {
    child,
    ended,
    output() {
      const text = stripVTControlCharacters(kept.toString());
      return { output: truncated ? text.replace(/^\uFFFD+/, '') : text, truncated, exitStatus };
    },
  };
}
