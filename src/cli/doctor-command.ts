import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import type { EngineClient } from '../client/connect.ts';
import type { Finding } from '../common/protocol/engine-api.ts';
import { messageOf } from '../common/text/errors.ts';
import { CONNECT_A_MODEL, DEMO_ROUTE } from '../common/routes/routes.ts';
import { resolveWorkspace } from '../platform/home.ts';
import { thisInstall } from '../platform/install.ts';
import { findProgram, installCommand } from '../platform/programs.ts';
import { trialText } from './config-connect.ts';
import { subcommand, withEngine, type CommonOptions } from './engine-command.ts';
import { say, sayJson } from './terminal.ts';

/** Without one of these, nothing works. The rest are reported, but Gomi runs. */
const ESSENTIAL = new Set(['git', 'Code - OSS', 'OMP', 'Engine', 'Settings']);

export function addDoctorCommand(program: Command): void {
  subcommand(program, 'doctor', 'say what is found, what is missing, and how to get it').action(
    async (options: CommonOptions) => {
      resolveWorkspace(options.dir);
      const findings = await examine(options);
      if (options.json) sayJson(findings);
      else say(findings.map(({ name, ok, detail }) => `${ok ? '✓' : '✗'} ${name.padEnd(11)} ${detail}`).join('\n'));
      process.exitCode = findings.some(({ name, ok }) => !ok && ESSENTIAL.has(name)) ? 1 : 0;
    },
  );
}

async function finding(name: string, look: () => string | Promise<string>): Promise<Finding> {
  try {
    return { name, ok: true, detail: await look() };
  } catch (error) {
    return { name, ok: false, detail: messageOf(error) };
  }
}

const output = async (file: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(file, args, { cwd: '/' })).stdout.trim();

function missing(detail: string): never {
  throw new Error(detail);
}

/** Sends one short request through the default route, since only that shows whether it works. */
async function examineRoutes(engine: EngineClient): Promise<Finding[]> {
  const setUp = await engine.call('setUp.status', {}).catch(messageOf);
  if (typeof setUp === 'string') return [{ name: 'Settings', ok: false, detail: setUp }];
  const { routes, defaultRoute: route, policy, policyFiles, settingsFile } = setUp;
  const model = await finding('Model', async () => {
    if (policy === 'demo-only') missing('The policy is demo-only, so the demo runs in the place of every route.');
    if (route === DEMO_ROUTE)
      missing(`None, so only the demo runs. ${CONNECT_A_MODEL} GOMI_CLOUD_LLM_ENDPOINT and _MODEL work too.`);
    const trial = await engine.call('setUp.test', { route });
    if (routes.find(({ name }) => name === route)?.state === 'found')
      missing(`${route} answers, but its transport is off. Run \`gomi config connect ${route}\`.`);
    return `${engine.info.routeLabel} on ${route} ${trialText(trial)}`;
  });
  const usable = routes.filter(
    ({ name, state }) => name !== DEMO_ROUTE && (state === 'found' || state === 'connected'),
  );
  return [
    { name: 'Settings', ok: true, detail: [settingsFile, ...policyFiles].join(', under ') },
    model,
    ...usable.map(({ name, detail }) => ({ name: 'Route', ok: true, detail: `${name}: ${detail}` })),
  ];
}

async function examine(options: CommonOptions): Promise<Finding[]> {
  const install = thisInstall();
  const fromEngine: Finding[] = [];
  const findings = await Promise.all([
    finding('Node', () => process.version),
    finding('git', () => output(findProgram('git') ?? missing(`Not found. ${installCommand('git')}`), '--version')),
    finding('Code - OSS', () =>
      existsSync(install.extension) ? install.codeOss : missing('Not staged. Run `npm run build`.'),
    ),
    finding('OMP', () => output(install.bun, '--no-install', install.omp, '--version')),
    finding(
      'Browser',
      () =>
        findProgram('chromium') ??
        missing(`Gomi opens in a tab. For a window of its own: ${installCommand('chromium')}`),
    ),
    finding('Engine', async () => {
      await withEngine(
        options,
        async (engine) =>
          void fromEngine.push(...(await engine.call('workspace.diagnose', {})), ...(await examineRoutes(engine))),
      );
      return `Runs for ${resolveWorkspace(options.dir)}`;
    }),
  ]);
  return [...findings, ...fromEngine];
}
