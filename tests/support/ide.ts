import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { dist } from '../../scripts/repository.ts';
import { findProgram } from '../../src/platform/programs.ts';
import { writeFiles } from './files.ts';

type Env = Record<string, string | undefined>;

interface IdeOptions {
  /** Added to a clean environment that has its own HOME and GOMI_HOME, unless these name them. */
  env?: Env;
  /** False opens the folder in Restricted Mode. */
  trusted?: boolean;
  /** The user's settings.json. */
  settings?: Record<string, unknown>;
  /** A .code-workspace file to open instead of the folder. */
  workspaceFile?: string;
  /** An installed `gomi` to run in place of the build. */
  launcher?: string;
  viewport?: { width: number; height: number };
  /** Chromium's own switches. */
  browserArgs?: string[];
}

/** A temporary HOME and GOMI_HOME, with nothing of the developer's own Gomi or display. */
export function isolatedEnv(extra: Env = {}) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-ide-')));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(GOMI_|VSCODE_|(WAYLAND_)?DISPLAY$)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    HOME: scratch,
    GOMI_HOME: path.join(scratch, 'gomi'),
    // No port, so that set-up never asks an Ollama that runs on this machine.
    OLLAMA_HOST: '127.0.0.1:0',
    ...extra,
  };
  const processes = () => processesWith(`GOMI_TEST_SCRATCH=${scratch}`);
  return {
    env: { ...env, GOMI_TEST_SCRATCH: scratch },
    /** Ends what was started with this environment, such as engines, which outlive their clients. */
    dispose: async () => {
      for (const pid of processes()) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It has just ended by itself.
        }
      }
      // Windows keeps an engine's files until it has idled out.
      const maxRetries = process.platform === 'win32' ? 45 : 10;
      await fs.promises.rm(scratch, { recursive: true, force: true, maxRetries });
    },
    processes,
  };
}

function processesWith(variable: string) {
  const pids = fs.existsSync('/proc') ? fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  return pids.map(Number).filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(variable);
    } catch {
      return false;
    }
  });
}

/** Runs `gomi serve` on a free port and returns the URL that it prints. */
export async function serve(dir: string, env: Env, launcher = dist.launcher) {
  const server = spawn(launcher, ['serve', dir, '--port', '0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  const lines = createInterface({ input: server.stdout });
  const [url] = await Promise.race([once(lines, 'line'), exited.then(() => [])]);
  if (!url) throw new Error('gomi serve ended without printing a URL.');
  return {
    url: new URL(url),
    async stop() {
      server.kill();
      await exited;
    },
  };
}

/** Starts the built IDE on a folder, in Chromium. The caller calls `stop`. */
export async function startIde(dir: string, options: IdeOptions = {}) {
  const { trusted = true, launcher = dist.launcher, viewport = { width: 1600, height: 1000 } } = options;
  const isolated = isolatedEnv(options.env);
  const { env } = isolated;
  const settings = {
    ...(trusted && { 'security.workspace.trust.enabled': false }),
    'security.workspace.trust.startupPrompt': 'never',
    'workbench.startupEditor': 'none',
    // The terminal's text is in the page only without a GPU renderer.
    'terminal.integrated.gpuAcceleration': 'off',
    ...options.settings,
  };
  fs.mkdirSync(env.GOMI_HOME, { recursive: true, mode: 0o700 });
  writeFiles(env.GOMI_HOME, { 'workbench/data/User/settings.json': JSON.stringify(settings) });
  const [server, browser] = await Promise.all([
    serve(dir, env, launcher),
    chromium.launch({ executablePath: findProgram('chromium'), args: options.browserArgs }),
  ]);
  const context = await browser.newContext({ viewport });
  context.setDefaultTimeout(60_000);
  /** The address of every request that the window has made. */
  const requests: string[] = [];
  context.on('request', (request) => requests.push(request.url()));
  const page = await context.newPage();
  page.on('dialog', (dialog) => void dialog.accept());
  const loaded = () => page.locator('.monaco-workbench .statusbar [id="status.problems"]').waitFor();
  const input = page.locator('.quick-input-widget .quick-input-box input');

  /** Types into the open quick pick and takes the row that has the text. */
  async function pick(text: string, typed = text) {
    const row = page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
    await input.fill(typed);
    await row.click();
  }

  async function quickAccess(text: string, prefix: string) {
    for (let attempt = 1; ; attempt++) {
      try {
        await page.keyboard.press('F1');
        await input.fill(prefix + text, { timeout: 3000 });
        const label = prefix ? text : path.basename(text);
        return await page
          .locator('.quick-input-list .monaco-list-row', { hasText: label })
          .first()
          .click({ timeout: 3000 });
      } catch (error) {
        // The palette lists an extension's commands only once the extension host has started.
        if (attempt === 20) throw error;
        await page.keyboard.press('Escape');
      }
    }
  }

  const ide = {
    page,
    env,
    url: server.url,
    requests,
    processes: isolated.processes,
    stopServer: () => server.stop(),
    pick,
    /** Runs a command by its title in the palette, such as `Gomi: Open the Office`. */
    command: (title: string) => quickAccess(title, '>'),
    async openFile(name: string) {
      await quickAccess(name, '');
      await page.locator(`.editor-instance .monaco-editor.focused[data-uri$="${encodeURI(name)}"]`).waitFor();
    },
    /** The frame of the webview that holds `selector`, once there is one. */
    async webview(selector: string) {
      for (const deadline = Date.now() + 60_000; Date.now() < deadline; await page.waitForTimeout(100)) {
        for (const frame of page.frames().filter((candidate) => candidate !== page.mainFrame())) {
          if (
            await frame
              .locator(selector)
              .first()
              .isVisible()
              .catch(() => false)
          )
            return frame;
        }
      }
      throw new Error(`No webview shows ${selector}.`);
    },
    /** Runs the built CLI in the folder, with the IDE's environment. It does not throw on a failure. */
    gomi: (...args: string[]) => execa(launcher, args, { cwd: dir, env, extendEnv: false, reject: false }),
    async reload() {
      await page.reload();
      await loaded();
    },
    async stop() {
      await browser.close();
      await server.stop();
      await isolated.dispose();
    },
  };

  const address = new URL(server.url);
  if (options.workspaceFile) {
    address.searchParams.delete('folder');
    address.searchParams.set('workspace', options.workspaceFile);
  }
  try {
    await page.goto(address.href);
    await loaded();
  } catch (error) {
    await ide.stop();
    throw error;
  }
  return ide;
}

export type Ide = Awaited<ReturnType<typeof startIde>>;
