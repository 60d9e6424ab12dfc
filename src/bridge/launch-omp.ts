import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { EngineCall } from '../common/protocol/engine-api.ts';
import { gomiHome, workspaceStateDir } from '../platform/home.ts';
import type { Install } from '../platform/install.ts';
import { readPolicies } from '../settings/machine-policy.ts';
import { contextProxy, modelEndpoint, type ModelEndpoint } from '../models/model-endpoint.ts';
import { realPath } from '../platform/real-path.ts';
import { readIgnoreFiles } from '../privacy/exclusions.ts';
import { startOmpHost } from './omp-host.ts';
import { GOMI_PROVIDER, LAUNCH_VARIABLE, type Host, type LaunchOptions } from './omp-plugin/launch-options.ts';

const SHORTEST_KEY = 8;

interface Launch {
  workspace: string;
  trusted: boolean;
  acceptEdits: boolean;
  args: string[];
  env: NodeJS.ProcessEnv;
  callEngine: EngineCall;
}

/** Runs the bundled OMP with Gomi's plugin, and returns its exit status. None of the user's own OMP files is touched. */
export async function runOmp(install: Install, launch: Launch): Promise<number> {
  const ignoreFiles = readIgnoreFiles();
  if (ignoreFiles.govern(launch.workspace)) ignoreFiles.requireUsable();
  const endpoint = gomiModel(launch);
  const host = await startOmpHost({ ...launch, endpoint });
  try {
    const { args, cwd, env } = ompCommand(install, launch, host, endpoint);
    const omp = spawn(install.bun, args, { cwd, env, stdio: 'inherit' });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => omp.kill(signal));
    const [code, signal] = (await once(omp, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + os.constants.signals[signal];
  } finally {
    host.close();
  }
}

const choosesModel = ({ args }: Launch): boolean => args.some((arg) => /^--(models?|provider)(=|$)/.test(arg));

function gomiModel(launch: Launch): ModelEndpoint | undefined {
  try {
    return modelEndpoint(launch.env);
  } catch (error) {
    if (choosesModel(launch)) return undefined;
    throw error;
  }
}

/** The policy, if any, that leaves only the model which Gomi has checked against it. */
function policyAgainstOwnModels(env: NodeJS.ProcessEnv): string | undefined {
  return readPolicies(env).find(
    ({ routes, endpoints, models, policy, transports }) =>
      endpoints ?? models ?? (policy === 'demo-only' || transports.http === false || routes?.includes('omp') === false),
  )?.file;
}

function ompCommand(
  install: Install,
  launch: Launch,
  host: Host,
  endpoint: ModelEndpoint | undefined,
): { args: string[]; cwd: string; env: NodeJS.ProcessEnv } {
  const { workspace, trusted, env } = launch;
  const options: LaunchOptions = {
    host,
    model: endpoint && {
      model: endpoint.model,
      contextTokens: endpoint.contextTokens,
      providerHost: endpoint.providerHost,
    },
    // A window with no folder starts OMP in the home folder, which is no project to index.
    hasMemory: workspace !== realPath(os.homedir()),
    onlyGomiModel: policyAgainstOwnModels(env),
    contextProxy: contextProxy(env),
    untrustedFolder: trusted ? undefined : workspace,
    acceptEdits: launch.acceptEdits,
  };
  // OMP has no switch for a project's configuration, and reads it from dozens of files, `.env` among them, some of
  // which run code. It looks for them all from its working directory, so an untrusted project is not made that.
  const cwd = trusted ? workspace : workspaceStateDir(path.join(gomiHome(env), 'untrusted-omp'), workspace);
  fs.mkdirSync(cwd, { recursive: true, mode: 0o700 });
  const inPlugin = (name: string): string => path.join(install.ompPlugin, name);

  return {
    cwd,
    args: [
      '--no-install',
      // Bun would otherwise apply the project's `.env` and run the `preload` of its bunfig.toml.
      '--no-env-file',
      `--config=${inPlugin('bunfig.toml')}`,
      `--preload=${inPlugin('preload.js')}`,
      install.omp,
      `--extension=${inPlugin('index.js')}`,
      ...(endpoint && !choosesModel(launch) ? ['--model', `${GOMI_PROVIDER}/${endpoint.model}`] : []),
      ...(trusted ? launch.args : ['--add-dir', workspace, ...launch.args.map((arg) => anchored(arg, workspace))]),
    ],
    env: {
      ...withoutKeys(env, endpoint),
      ...loopbackUnproxied(env),
      [LAUNCH_VARIABLE]: JSON.stringify(options),
      PI_CONFIG_FILES: [inPlugin('settings.yml'), env.PI_CONFIG_FILES].filter(Boolean).join(path.delimiter),
      ...(endpoint && { OMP_SKIP_SETUP: '1' }),
      // A WebSocket would go around the proxy.
      ...(options.contextProxy && { PI_CODEX_WEBSOCKET: '0' }),
    },
  };
}

/** OMP hands its variables to every command that it runs. */
function withoutKeys(env: NodeJS.ProcessEnv, endpoint: ModelEndpoint | undefined): NodeJS.ProcessEnv {
  // A stand-in such as "ollama" may be any variable's value.
  const isKey = ([name, value = '']: [string, string | undefined]): boolean =>
    /^GOMI_\w*API_KEY$/.test(name) || (value.length >= SHORTEST_KEY && value.trim() === endpoint?.apiKey);
  return Object.fromEntries(Object.entries(env).filter((variable) => !isKey(variable)));
}

/** Bun would send even its requests to the host through the user's HTTP proxy. */
function loopbackUnproxied(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!Object.keys(env).some((name) => /^(http|all|pi)_proxy$/i.test(name))) return {};
  const exceptions = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1'].filter(Boolean).join();
  return { no_proxy: exceptions, NO_PROXY: exceptions };
}

/** Makes `@file` and `./path` mean the same from another working directory. */
export function anchored(arg: string, workspace: string): string {
  const [, at = '', name] = /^(@|(?=\.\.?(?:[/\\]|$)))(.+)$/.exec(arg) ?? [];
  return name && fs.existsSync(path.resolve(workspace, name)) ? at + path.resolve(workspace, name) : arg;
}
