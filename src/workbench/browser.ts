// The window without Electron: a Chromium-family browser in app mode, or else a tab in the default one.
import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { z } from 'zod';
import { findProgram } from '../platform/programs.ts';
import { projectOf } from './target.ts';
import { workbenchDir } from './workbench-dir.ts';

export interface Browser {
  /** False if no window can be shown. `loaded` settles once one is. */
  open(url: string, env: NodeJS.ProcessEnv, loaded: Promise<unknown>): Promise<boolean>;
  /** Brings a project's window to the front. False if that window is not this browser's. */
  raise(project: string | undefined): Promise<boolean>;
  /** Opens an address in the user's own browser. */
  openLink(url: string): void;
  isRunning(): boolean;
}

/** Chromium never connects to port 1, so a service that has no switch is given this address. */
const NOWHERE = 'http://localhost:1/';
/** By itself the browser sends its maker the shape of each form, and asks for the time, accounts and updates. */
const NO_OUTSIDE_REQUESTS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-features=AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints,MediaRouter,Translate',
  `--component-updater=url-source=${NOWHERE}`,
  // The shorter --gaia-url puts a warning across the window.
  `--gaia-config-contents=${JSON.stringify({ urls: { gaia_url: { url: NOWHERE } } })}`,
];

const ANSWER_MS = 5000;
const replySchema = z.object({ id: z.number(), result: z.unknown().optional() });
const targetsSchema = z.object({
  targetInfos: z.array(z.object({ targetId: z.string(), type: z.string(), url: z.string() })),
});

export function appModeArguments(url: string, profile: string): string[] {
  return [
    `--app=${url}`,
    `--user-data-dir=${profile}`,
    '--class=gomi-ide',
    // After the first launch, the browser puts the window back where it was.
    ...(existsSync(profile) ? [] : ['--start-maximized']),
    '--no-first-run',
    '--no-default-browser-check',
    '--hide-crash-restore-bubble',
    '--disable-background-mode',
    '--disable-extensions',
    ...NO_OUTSIDE_REQUESTS,
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

/**
 * Otherwise the browser offers to save an API key as a password. There is no switch for this, only a preference, which
 * the browser reads as it starts.
 */
function switchOffPasswordManager(profile: string): void {
  const file = path.join(profile, 'Default', 'Preferences');
  try {
    const preferences = (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}) as Record<string, unknown>;
    if (preferences.credentials_enable_service === false) return;
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, JSON.stringify({ ...preferences, credentials_enable_service: false }), { mode: 0o600 });
  } catch (error) {
    // The window matters more. The browser replaces a damaged file, and the next start tries again.
    console.error(error);
  }
}

export function createBrowser(home: string, onExit: () => void): Browser {
  let running: { ask: Ask; env: NodeJS.ProcessEnv } | undefined;

  function startChromium(file: string, url: string, env: NodeJS.ProcessEnv): ChildProcess {
    const profile = path.join(workbenchDir(home), 'browser');
    const args = appModeArguments(url, profile);
    // A second process hands its window to the first, and ends.
    if (running) return spawn(file, args, { env, detached: true, stdio: 'ignore' });
    switchOffPasswordManager(profile);
    // A page cannot raise its own window. Unlike a port, a pipe is open to nobody else, and the browser ends with it.
    const child = spawn(file, [...args, '--remote-debugging-pipe'], {
      env,
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    });
    running = { ask: devToolsOf(child), env };
    void succeeds(child).then(() => {
      running = undefined;
      onExit();
    });
    return child;
  }

  return {
    isRunning: () => running !== undefined,
    openLink: (url) => void succeeds(startDefaultBrowser(url, running?.env)),
    async open(url, env, loaded) {
      if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) return false;
      const shows = (child: ChildProcess): Promise<boolean> => Promise.race([succeeds(child), loaded.then(() => true)]);
      const chromium = findProgram('chromium', env);
      if (chromium && (await shows(startChromium(chromium, url, env)))) return true;
      return shows(startDefaultBrowser(url, env));
    },
    async raise(project) {
      const targets = targetsSchema.safeParse(await running?.ask('Target.getTargets')).data?.targetInfos;
      const page = targets?.find(
        ({ type, url }) => type === 'page' && url.startsWith('http:') && projectOf(url) === project,
      );
      if (page) await running?.ask('Target.activateTarget', { targetId: page.targetId });
      return page !== undefined;
    },
  };
}

function startDefaultBrowser(url: string, env?: NodeJS.ProcessEnv): ChildProcess {
  const options = { env, detached: true, stdio: 'ignore' } as const;
  if (process.platform === 'win32') return spawn('rundll32', ['url.dll,FileProtocolHandler', url], options);
  return spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [url], options);
}

const succeeds = (child: ChildProcess): Promise<boolean> =>
  once(child, 'exit').then(
    () => child.exitCode === 0,
    () => false,
  );

/** Gives undefined if there is no answer, as where a policy has switched the protocol off. */
type Ask = (method: string, params?: object) => Promise<unknown>;

/** The DevTools protocol on a pipe: JSON messages, each ended by a NUL. */
function devToolsOf(child: ChildProcess): Ask {
  const [requests, replies] = [child.stdio[3] as Writable, child.stdio[4] as Readable];
  const answers = new EventEmitter();
  let lastId = 0;
  let partial = '';
  for (const pipe of [requests, replies]) pipe.on('error', () => pipe.destroy());
  replies.setEncoding('utf8').on('data', (chunk: string) => {
    const messages = (partial + chunk).split('\0');
    partial = messages.pop() ?? '';
    for (const message of messages) {
      const reply = replySchema.safeParse(JSON.parse(message)).data;
      if (reply) answers.emit(String(reply.id), reply.result);
    }
  });
  return (method, params) => {
    requests.write(`${JSON.stringify({ id: ++lastId, method, params })}\0`);
    return once(answers, String(lastId), { signal: AbortSignal.timeout(ANSWER_MS) }).then(
      ([result]: unknown[]) => result,
      () => undefined,
    );
  };
}
