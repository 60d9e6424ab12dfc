// Every way that a member can execute, as data. A row here and an entry under `routes` in the user's settings have the
// same shape. docs/routes.md says what each row was checked against.
import type { z } from 'zod';
import type { routeSchema } from '../run/schemas.ts';
import type { routeOptionsSchema } from './user-settings-schema.ts';

/** A member's or a run's choice of route. */
export type Route = z.infer<typeof routeSchema>;
export type RouteName = Route['name'];
export type RouteOptions = z.infer<typeof routeOptionsSchema>;
export type Transport = 'cli' | 'http';

export interface RouteDefinition extends Omit<RouteOptions, 'runner' | 'api'> {
  title: string;
  runner: NonNullable<RouteOptions['runner']> | 'demo';
  /** `omp` is whatever provider the user has signed in to in OMP. */
  api?: RouteOptions['api'] | 'omp';
  /** GOMI_CLOUD_LLM stands for GOMI_CLOUD_LLM_ENDPOINT, _MODEL and _API_KEY, which come before the settings. */
  variables?: string;
  install?: string;
  /** `host:port`s that it calls by itself and does not need. They are refused without a question, unless allowed. */
  needlessHosts?: string[];
  signIn?: string;
  /** For an ACP agent's `session/new`. */
  sessionMeta?: Record<string, unknown>;
  /** An ACP agent's session options where Gomi's sandbox confines it, so that it needs no guard of its own. */
  whenConfined?: Record<string, string>;
  /** Variables that have an ACP agent trust the copy, unless that has the folder from which it would then run hooks. */
  trust?: { env: Record<string, string>; unless: string };
  /** How an ACP agent signs in by itself if it has no login, and one of these variables is set. */
  authMethods?: Record<string, string>;
}

export const DEMO_ROUTE = 'demo-runtime';

/** The route whose shell line comes with the choice itself. */
export const COMMAND_ROUTE = 'command';

const PROVIDER_KEYS = ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GEMINI_API_KEY', 'OPENROUTER_API_KEY'];
const PROVIDER_HOSTS = ['api.anthropic.com', 'api.openai.com', 'generativelanguage.googleapis.com', 'openrouter.ai'];
const OLLAMA = {
  api: 'ollama',
  endpoint: 'http://127.0.0.1:11434',
  variables: 'GOMI_LOCAL_LLM',
  // A request that waits in Ollama's own queue looks like an agent that has gone silent.
  concurrency: 1,
  install: 'Get it from https://ollama.com/download',
} as const;

export const ROUTES: Readonly<Record<string, RouteDefinition>> = {
  [DEMO_ROUTE]: { title: 'Demo (scripted, no model)', runner: 'demo' },
  'openai-compatible-api': {
    title: 'OpenAI-compatible API',
    runner: 'omp',
    api: 'openai',
    variables: 'GOMI_CLOUD_LLM',
  },
  'ollama-local-model': { ...OLLAMA, title: 'Ollama', runner: 'model' },
  omp: { title: 'OMP with your own login', runner: 'omp', api: 'omp', signIn: 'Run `gomi omp` and type /login.' },
  'claude-code': {
    title: 'Claude Code',
    runner: 'acp',
    command: ['claude-agent-acp'],
    install: 'Gomi reaches it through that adapter: npm install -g @agentclientprotocol/claude-agent-acp',
    signIn: 'Run `claude` and type /login, or set ANTHROPIC_API_KEY.',
    login: {
      config: ['.claude.json', '.claude/settings.json', '.claude/CLAUDE.md'],
      tokens: ['.claude/.credentials.json'],
    },
    hosts: ['api.anthropic.com', 'platform.claude.com', 'claude.ai'],
    passEnv: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_BASE_URL', 'CLAUDE_CODE_OAUTH_TOKEN'],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    // A project's own settings could name hooks, MCP servers and another endpoint.
    sessionMeta: { claudeCode: { options: { settingSources: ['user'] } } },
    whenConfined: { mode: 'acceptEdits' },
  },
  'codex-cli': {
    title: 'Codex',
    runner: 'acp',
    command: ['codex-acp'],
    install: 'Gomi reaches it through that adapter: npm install -g @agentclientprotocol/codex-acp',
    signIn: 'Run `codex login`, or set OPENAI_API_KEY.',
    login: { config: ['.codex/config.toml', '.codex/AGENTS.md'], tokens: ['.codex/auth.json'] },
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    passEnv: ['OPENAI_API_KEY', 'CODEX_API_KEY'],
    needlessHosts: ['github.com:443', 'api.github.com:443'],
    authMethods: { CODEX_API_KEY: 'api-key', OPENAI_API_KEY: 'api-key' },
    whenConfined: { mode: 'agent-full-access' },
    // It gives most errors as an ordinary reply, and marks only its thread.
    failsOn: '"threadStatus":{"type":"systemError"',
  },
  'gemini-cli': {
    title: 'Gemini CLI',
    runner: 'acp',
    command: ['gemini', '--acp'],
    modelArgs: ['--model', '{model}'],
    install: 'npm install -g @google/gemini-cli',
    signIn: 'Run `gemini` and sign in, or set GEMINI_API_KEY.',
    login: {
      config: ['.gemini/settings.json', '.gemini/google_accounts.json', '.gemini/GEMINI.md', '.gemini/.env'],
      tokens: ['.gemini/oauth_creds.json'],
    },
    hosts: [
      'generativelanguage.googleapis.com',
      'cloudcode-pa.googleapis.com',
      'oauth2.googleapis.com',
      'www.googleapis.com',
    ],
    needlessHosts: ['play.googleapis.com:443'],
    // In a folder that it does not trust, it starts no MCP server, and so has none of the office's tools.
    trust: { env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' }, unless: '.gemini' },
    passEnv: ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_CLOUD_PROJECT', 'GOOGLE_GEMINI_BASE_URL'],
  },
  opencode: {
    title: 'opencode',
    runner: 'acp',
    command: ['opencode', 'acp'],
    install: 'npm install -g opencode-ai',
    signIn: 'Run `opencode auth login`.',
    login: {
      config: [
        '.config/opencode/opencode.json',
        '.config/opencode/opencode.jsonc',
        '.local/state/opencode/model.json',
        '.cache/opencode/models.json',
      ],
      tokens: ['.local/share/opencode/auth.json'],
    },
    hosts: [
      ...PROVIDER_HOSTS,
      'opencode.ai',
      'models.opencode.ai',
      'models.dev',
      'chatgpt.com',
      'auth.openai.com',
      'api.githubcopilot.com',
    ],
    passEnv: [...PROVIDER_KEYS, 'OPENCODE_API_KEY'],
    env: { OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' },
  },
  'aider-cli': {
    title: 'Aider',
    runner: 'command',
    command: `aider --message-file {promptFile} --chat-history-file {temp}/chat.md --input-history-file {temp}/input
      --yes-always --no-auto-commits --no-dirty-commits --no-gitignore --no-pretty --no-fancy-input --no-detect-urls
      --no-check-update --no-show-release-notes --no-show-model-warnings --no-analytics`.split(/\s+/),
    modelArgs: ['--model', '{model}'],
    readOnlyArgs: ['--chat-mode', 'ask'],
    install: 'Get it from https://aider.chat/docs/install.html',
    signIn: "Set your provider's key, such as ANTHROPIC_API_KEY, or put it in ~/.aider.conf.yml.",
    login: { config: ['.aider.conf.yml', '.aider.model.settings.yml', '.aider/oauth-keys.env'], tokens: [] },
    hosts: [...PROVIDER_HOSTS, 'api.deepseek.com'],
    passEnv: [...PROVIDER_KEYS, 'DEEPSEEK_API_KEY', 'OPENAI_API_BASE', 'AIDER_MODEL'],
    // It wraps its errors at the terminal's width, and would open the links in them.
    env: { COLUMNS: '10000', BROWSER: 'true' },
    // It exits with 0 whatever happens, and prints a count of tokens after each answer that it gets.
    failsOn: String.raw`^(litellm\.\w+:|Model .* has hit a token limit|Empty response received|Only \d+ reflections allowed|Traceback \(most)`,
    recoversOn: '^Tokens: .* sent',
    litter: ['.aider.tags.cache.v*'],
  },
  'cursor-style-agent': {
    title: 'Cursor CLI',
    runner: 'command',
    command: ['cursor-agent', '--print', '--trust', '--force', '--output-format', 'stream-json'],
    modelArgs: ['--model', '{model}'],
    readOnlyArgs: ['--mode', 'ask'],
    output: 'stream-json',
    install: 'Get it from https://cursor.com/cli',
    signIn: 'Run `cursor-agent login`, or set CURSOR_API_KEY.',
    login: { config: ['.cursor/cli-config.json'], tokens: ['.config/cursor/auth.json'] },
    hosts: ['api2.cursor.sh'],
    passEnv: ['CURSOR_API_KEY'],
  },
  'local-llm': {
    ...OLLAMA,
    title: 'A local model as a command',
    runner: 'model',
    command: ['ollama', 'run', '--nowordwrap', '--hidethinking', '{model}'],
    env: { OLLAMA_HOST: '{relay}' },
  },
  [COMMAND_ROUTE]: { title: 'A shell command', runner: 'command' },
};

/** A route that the user has added goes by its name. */
export const routeTitle = (name: RouteName): string => (Object.hasOwn(ROUTES, name) && ROUTES[name]?.title) || name;

export function transportOf({ runner, command }: RouteDefinition): Transport | undefined {
  if (runner === 'demo') return undefined;
  return runner === 'omp' || (runner === 'model' && command === undefined) ? 'http' : 'cli';
}

/** The OpenAI-compatible APIs that set-up offers. A provider's variable is sent to that provider alone. */
export const PROVIDERS = [
  { title: 'OpenAI', endpoint: 'https://api.openai.com/v1', variable: 'OPENAI_API_KEY' },
  { title: 'Anthropic', endpoint: 'https://api.anthropic.com/v1', variable: 'ANTHROPIC_API_KEY' },
  {
    title: 'Google Gemini',
    endpoint: 'https://generativelanguage.googleapis.com/v1beta/openai',
    variable: 'GEMINI_API_KEY',
  },
  { title: 'OpenRouter', endpoint: 'https://openrouter.ai/api/v1', variable: 'OPENROUTER_API_KEY' },
  { title: 'DeepSeek', endpoint: 'https://api.deepseek.com/v1', variable: 'DEEPSEEK_API_KEY' },
  { title: 'Groq', endpoint: 'https://api.groq.com/openai/v1', variable: 'GROQ_API_KEY' },
  { title: 'Mistral', endpoint: 'https://api.mistral.ai/v1', variable: 'MISTRAL_API_KEY' },
  { title: 'xAI', endpoint: 'https://api.x.ai/v1', variable: 'XAI_API_KEY' },
] as const;

export const CONNECT_A_MODEL =
  'To connect a model, run "Gomi: Connect a Model" in the IDE, or `gomi config connect` in a terminal.';
