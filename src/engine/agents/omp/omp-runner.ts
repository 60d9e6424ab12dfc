import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { ompProvider } from '../../../common/routes/omp-model.ts';
import { tail } from '../../../common/text/text.ts';
import type { ModelEndpoint } from '../../../models/model-endpoint.ts';
import type { Resident } from '../../desks/desk.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { AgentSetting, Runner } from '../../desks/agent.ts';
import { openModelRelay } from '../../relay/model-relay.ts';
import { OMP_PROVIDERS } from './omp-providers.ts';

/** OMP reads its system prompt once, at its start. It gets this mark, for which the relay puts each task's instructions. */
const INSTRUCTIONS_MARK = `instructions-${randomUUID()}`;

/** The tools whose project files OMP would load code or settings from. */
const PROJECT_FILE_SOURCES = `agent-plugins agents agents-md native claude claude-md claude-plugins
  cline codex cursor gemini github mcp-json omp-plugins opencode ssh-json vscode windsurf`.split(/\s+/);

/** Names the user's MCP servers that the task has, for the extension that waits for their tools. */
const SERVERS_FILE = 'mcp-servers.json';

/** In a sandbox that can be reset, Gomi runs OMP's commands, so that none leaves anything behind in OMP's process. */
const hasTerminals = ({ confinement }: Sandbox): boolean => confinement === 'bubblewrap';

/** What OMP tells the model of its shell, and what is true of one that Gomi runs. */
const OWN_SHELL = '"description":"Runs commands in a persistent shell.';
const GOMI_SHELL =
  '"description":"Runs each command in a new shell: `cd` and variables do not last, background jobs do.';

function workerConfig(guarded: boolean): object {
  return {
    disabledProviders: [...OMP_PROVIDERS, ...PROJECT_FILE_SOURCES],
    startup: { checkUpdate: false },
    marketplace: { autoUpdate: 'off' },
    dev: { autoqa: false },
    power: { sleepPrevention: 'off' },
    memory: { backend: 'off' },
    git: { enabled: false },
    fetch: { enabled: false },
    async: { enabled: false },
    bash: { direnv: 'off', autoBackground: { enabled: false } },
    // The shortest tool descriptions, and the edit form that most models get right.
    edit: { mode: 'replace' },
    tools: { xdev: false, intentTracing: false, approval: guarded ? { bash: 'prompt' } : {} },
    // The relay waits out rate limits and server errors, and the office watches for silence. This is for broken streams.
    retry: { maxRetries: 2, baseDelayMs: 500, modelFallback: false },
    providers: { streamFirstEventTimeoutSeconds: 0, streamIdleTimeoutSeconds: 0 },
  };
}

/** The bundled OMP, on a model that it reaches through the engine's relay and whose key it never sees. */
export function ompRunner(model: { key: unknown; endpoint(): Promise<ModelEndpoint> }, setting: AgentSetting): Runner {
  return {
    resident: {
      key: JSON.stringify(['omp', model.key, setting.guarded]),
      start: async (sandbox) => startOmp(await model.endpoint(), sandbox, setting),
    },
    async start(desk, context) {
      const endpoint = await model.endpoint();
      const instructions = JSON.stringify(context.instructions).slice(1, -1);
      const shell = hasTerminals(desk.sandbox) ? GOMI_SHELL : OWN_SHELL;
      const relay = openModelRelay(endpoint, context, (body) =>
        body.replace(OWN_SHELL, () => shell).replace(INSTRUCTIONS_MARK, () => instructions),
      );
      desk.serve('/model/', relay.listener);
      const servers = JSON.stringify(context.mcpServers?.map(({ name }) => name) ?? []);
      await writeFile(path.join(desk.sandbox.temp.outside, SERVERS_FILE), servers, { flag: 'wx' });
      const agent = await desk.converse(context);
      let isInterrupted = false;
      return {
        // OMP reports an error as an ordinary reply, so only the relay knows that a turn failed.
        async prompt(text, images) {
          isInterrupted = false;
          const reply = await agent.prompt(text, images).finally(() => relay.throwIfFailed());
          if (!relay.wasLeft() || isInterrupted) return reply;
          throw new Error(
            `OMP gave up on the model's answer, as it does when a model repeats itself: ${tail(reply, 300)}\nRetry the task, or use another model.`,
          );
        },
        interrupt() {
          isInterrupted = true;
          agent.interrupt?.();
        },
      };
    },
  };
}

async function startOmp(endpoint: ModelEndpoint, sandbox: Sandbox, setting: AgentSetting): Promise<Resident> {
  const { install, guarded, readOnly } = setting;
  const provider = { ...ompProvider(sandbox.serviceUrl, endpoint), auth: 'none' };
  const files = {
    'models.yml': JSON.stringify({ providers: { gomi: provider } }),
    'worker.yml': JSON.stringify(workerConfig(guarded)),
    'system.md': INSTRUCTIONS_MARK,
    'bunfig.toml': '',
  };
  // The one folder that resetting the sandbox leaves alone.
  const outside = path.join(sandbox.temp.outside, 'agent');
  const state = path.join(sandbox.temp.inside, 'agent');
  await mkdir(outside, { recursive: true });
  for (const [name, text] of Object.entries(files)) await writeFile(path.join(outside, name), text);

  const tools = readOnly ? ['read', 'grep', 'glob'] : ['read', 'grep', 'glob', 'edit', 'write', 'bash'];
  const argv = [
    // Left to itself, Bun would load the project's .env and run what its bunfig.toml preloads.
    [install.bun, '--no-install', '--no-env-file', `--config=${path.join(state, 'bunfig.toml')}`, install.omp, 'acp'],
    ['--config', path.join(state, 'worker.yml'), '--system-prompt', path.join(state, 'system.md')],
    ['--model', `gomi/${endpoint.model}`, '--tools', tools.join(), '--approval-mode', 'yolo'],
    ['--no-extensions', '--no-skills', '--no-rules', '--no-lsp', '--no-title', '--allow-home'],
    ['--extension', install.program('omp-wait-for-tools')],
    sandbox.confinement === 'none' ? ['--extension', install.program('omp-guard')] : [],
  ].flat();
  const terminals = hasTerminals(sandbox);
  const env = {
    PI_CODING_AGENT_DIR: state,
    OMP_SKIP_SETUP: '1',
    GOMI_MCP_SERVERS: path.join(sandbox.temp.inside, SERVERS_FILE),
    // A question to the user takes as long as it takes.
    OMP_MCP_TIMEOUT_MS: '0',
    AWS_EC2_METADATA_DISABLED: 'true',
    // OMP probes public model catalogs at each start. This ends its own requests here; its shell's are not affected.
    PI_PROXY: new URL(sandbox.serviceUrl).origin,
    // Bash, whatever the user's shell is, without the profile that would reset PATH or the promise of OMP's own utilities.
    ...(terminals && { SHELL: '', PI_BASH_NO_LOGIN: '1', PI_DISABLE_UUTILS_BUILTINS: '1' }),
  };
  const { startAcpProcess } = await import('../acp/acp-runner.ts');
  const omp = await startAcpProcess({ name: 'OMP', argv, env, instructed: true, terminals }, sandbox);
  const own = new Set(await readdir(outside));
  return {
    ...omp,
    async tidy() {
      if (!(await lstat(outside)).isDirectory()) throw new Error("The task has replaced OMP's own folder.");
      for (const [name, text] of Object.entries(files)) {
        const file = path.join(outside, name);
        const stats = await lstat(file);
        const isSame =
          stats.isFile() && stats.size === Buffer.byteLength(text) && (await readFile(file, 'utf8')) === text;
        if (!isSame) throw new Error(`The task has changed OMP's ${name}.`);
      }
      // Transcripts, long tool outputs, and anything that a task has put there.
      const added = (await readdir(outside)).filter((name) => !own.has(name) || name === 'sessions');
      for (const name of added) await rm(path.join(outside, name), { recursive: true });
    },
  };
}
