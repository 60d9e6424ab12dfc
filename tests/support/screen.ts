import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { execa, execaSync } from 'execa';
import { vi } from 'vitest';
import { findProgram } from '../../src/platform/programs.ts';
import { startDeadEndProxy } from './dead-end-proxy.ts';
import { writeFiles, type Files } from './files.ts';
import { isolatedEnv } from './ide.ts';

const NOBODY = 65_534;

/** Fails with the command that installs what is missing. The keys are programs, the values their Debian packages. */
export function needPrograms(programs: Record<string, string>) {
  const missing = Object.keys(programs).filter((name) => execaSync('which', [name], { reject: false }).failed);
  if (missing.length > 0) {
    throw new Error(`This test needs: sudo apt-get install ${missing.map((name) => programs[name]).join(' ')}`);
  }
}

/** An X display with a window manager, and a user on it who is not root. The caller calls `stop`. */
export async function startScreen(files: Files = {}) {
  needPrograms({ Xvfb: 'xvfb', xdotool: 'xdotool', openbox: 'openbox' });
  const xvfb = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const [number] = await once(xvfb.stdio[3] as Readable, 'data');
  const proxy = await startDeadEndProxy();
  const isolated = isolatedEnv({ https_proxy: proxy.url, http_proxy: proxy.url, DISPLAY: `:${String(number).trim()}` });
  const home = isolated.env.HOME;
  const env = {
    ...isolated.env,
    PATH: `${home}/bin:/usr/bin:/bin`,
    XDG_CONFIG_HOME: undefined,
    XDG_DATA_HOME: undefined,
  };
  const manager = spawn('openbox', {
    env: { DISPLAY: env.DISPLAY, PATH: env.PATH, HOME: '/nonexistent' },
    stdio: 'ignore',
  });

  // The real browser, with a port through which a test can read the page, and a proxy that lets nothing out.
  const flags = `--remote-debugging-port=0 --proxy-server=${proxy.url}`;
  writeFiles(home, {
    ...files,
    'bin/chromium': `#!/bin/sh\nexec '${findProgram('chromium')}' ${flags} "$@"\n`,
    'bin/xdg-open': '#!/bin/sh\necho "$1" >> "$HOME/opened-links"\n',
  });
  await execa('chmod', ['-R', '+x', path.join(home, 'bin')]);
  const user = process.getuid!() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) await execa('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);

  const xdotool = async (...args: string[]) => (await execa('xdotool', args, { env, reject: false })).stdout;
  await vi.waitUntil(() => xdotool('get_num_desktops'), 60_000);
  const windows = async () =>
    (await xdotool('search', '--onlyvisible', '--class', '^gomi-ide$')).split('\n').filter(Boolean);
  return {
    home,
    env,
    xdotool,
    outsideRequests: proxy.asked,
    /** The titles of the windows whose class is Gomi's. */
    titles: async () => Promise.all((await windows()).map((id) => xdotool('getwindowname', id))),
    activeTitle: () => xdotool('getactivewindow', 'getwindowname'),
    /** Runs a program as the user. */
    run: (file: string, args: string[], cwd = home) => execa(file, args, { ...user, cwd, env, extendEnv: false }),
    /** The command line of each process that the user has started. */
    processes: () =>
      Promise.all(
        isolated.processes().map((pid) => fs.promises.readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')),
      ),
    async stop() {
      await isolated.dispose();
      proxy.close();
      for (const child of [manager, xvfb]) child.kill();
    },
  };
}

export type Screen = Awaited<ReturnType<typeof startScreen>>;
