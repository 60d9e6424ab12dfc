import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gomiHome, workspaceStateDir } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import { contextProxy, modelEndpoint } from '../platform/model-endpoint.ts';
import { GOMI_PROVIDER, LAUNCH_VARIABLE, type LaunchOptions } from './omp-plugin/launch-options.ts';

/** Bun would otherwise apply the project's `.env` and run the `preload` of its bunfig.toml. */
const BUN_FLAGS = ['--no-install', '--no-env-file', `--config=${os.devNull}`];

interface Launch {
  workspace: string;
  trusted: boolean;
  acceptEdits: boolean;
  args: string[];
  env: NodeJS.ProcessEnv;
}

/** How to start the bundled OMP with Gomi's plugin. Nothing of the user's own OMP files is touched. */
export function ompCommand(install: Install, launch: Launch): { args: string[]; cwd: string; env: NodeJS.ProcessEnv } {
  const { workspace, trusted, env } = launch;
  const endpoint = modelEndpoint(env);
  const options: LaunchOptions = {
    model: endpoint && {
      baseUrl: endpoint.baseUrl,
      query: endpoint.query,
      id: endpoint.model,
      hasKey: !!endpoint.apiKey,
    },
    contextProxy: contextProxy(env),
    untrustedFolder: trusted ? undefined : workspace,
    acceptEdits: launch.acceptEdits,
  };
  // OMP has no switch for a project's configuration, and reads it from dozens of files, `.env` among them, some of
  // which run code. It looks for them all from its working directory, so an untrusted project is not made that.
  const cwd = trusted ? workspace : workspaceStateDir(path.join(gomiHome(env), 'untrusted-omp'), workspace);
  fs.mkdirSync(cwd, { recursive: true, mode: 0o700 });
  const choosesModel = launch.args.some((arg) => /^--(models?|provider)(=|$)/.test(arg));
  const inPlugin = (name: string): string => path.join(install.ompPlugin, name);

  return {
    cwd,
    args: [
      ...BUN_FLAGS,
      `--preload=${inPlugin('preload.js')}`,
      install.omp,
      `--extension=${inPlugin('index.js')}`,
      ...(endpoint && !choosesModel ? ['--model', `${GOMI_PROVIDER}/${endpoint.model}`] : []),
      ...(trusted ? launch.args : ['--add-dir', workspace, ...launch.args.map((arg) => anchored(arg, workspace))]),
    ],
    env: {
      ...env,
      [LAUNCH_VARIABLE]: JSON.stringify(options),
      PI_CONFIG_FILES: [inPlugin('settings.yml'), env.PI_CONFIG_FILES].filter(Boolean).join(path.delimiter),
      ...(endpoint && { OMP_SKIP_SETUP: '1' }),
      ...(endpoint?.apiKey && { GOMI_CLOUD_LLM_API_KEY: endpoint.apiKey }),
      // A WebSocket would go around the proxy.
      ...(options.contextProxy && { PI_CODEX_WEBSOCKET: '0' }),
    },
  };
}

/** Makes `@file` and `./path` mean the same from another working directory. */
function anchored(arg: string, workspace: string): string {
  const [, at = '', name] = /^(@|(?=\.\.?(?:[/\\]|$)))(.+)$/.exec(arg) ?? [];
  return name && fs.existsSync(path.resolve(workspace, name)) ? at + path.resolve(workspace, name) : arg;
}
