// The set-up page, in a terminal.
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { Command } from 'commander';
import type { EngineClient } from '../client/connect.ts';
import { messageOf } from '../common/text/errors.ts';
import { PROVIDERS } from '../common/routes/routes.ts';
import type { SetUp, Trial } from '../common/protocol/set-up.ts';
import type { Draft } from '../common/protocol/set-up-api.ts';
import { withEngine, type CommonOptions } from './engine-command.ts';
import { askLine, isInteractive, say, sayJson, tell } from './terminal.ts';

interface Options extends CommonOptions, Omit<Draft, 'route'> {
  default?: boolean;
  unset?: boolean;
}

type Action = (
  engine: EngineClient,
  argument: string | undefined,
  options: Options,
) => Promise<[json: unknown, text: string]>;

/** A provider's name stands for its endpoint. */
const endpointOf = (typed: string): string =>
  PROVIDERS.find(({ title }) => title.toLowerCase().split(' ').includes(typed.toLowerCase()))?.endpoint ?? typed;

export const trialText = ({ reply, milliseconds }: Trial): string =>
  `answered “${reply.replace(/\s+/g, ' ')}” in ${(milliseconds / 1000).toFixed(1)} s`;

export function addConnectCommands(config: Command): void {
  const add = (usage: string, description: string, action: Action): Command =>
    config
      .command(usage)
      .description(description)
      .action((argument: string | undefined, _: unknown, command: Command) => {
        const options = command.optsWithGlobals<Options>();
        return withEngine(options, async (engine) => {
          const [json, lines] = await action(engine, argument, options);
          if (options.json) sayJson(json);
          else say(lines);
        });
      });
  const withDraft = (command: Command): Command =>
    command
      .option('--endpoint <URL>', "an API's base URL, or a provider's name such as openrouter", endpointOf)
      .option('--model <NAME>', 'the model');
  const draftOf = (engine: EngineClient, route: string | undefined, { endpoint, model }: Options): Draft => ({
    route: route ?? engine.info.defaultRoute.name,
    endpoint,
    model,
  });

  withDraft(
    add('connect [ROUTE]', 'test a route and make it the default; with no ROUTE, list what is found', connect),
  ).option('--no-default', 'keep the default route as it is');
  withDraft(
    add('models [ROUTE]', "list a route's models", async (engine, route, options) => {
      const models = await engine.call('setUp.models', draftOf(engine, route, options));
      return [models, models.join('\n') || 'This route lists no models.'];
    }),
  );
  withDraft(
    add('test [ROUTE]', 'send one real request through a route', async (engine, route, options) => {
      const draft = draftOf(engine, route, options);
      const trial = await engine.call('setUp.test', draft);
      return [trial, `${draft.route} ${trialText(trial)}.`];
    }),
  );
  add(
    'key <ENDPOINT>',
    "store an endpoint's or a provider's key, read from standard input",
    async (engine, typed = '', options) => {
      const endpoint = endpointOf(typed);
      const done = await engine.call('setUp.key', {
        endpoint,
        key: options.unset ? null : await askKey(`Key for ${endpoint}: `),
      });
      return [{ done }, done];
    },
  );
}

const connect: Action = async (engine, route, options) => {
  if (route === undefined) {
    const setUp = await engine.call('setUp.status', {});
    return [setUp, `${setUpText(setUp)}\n\nConnect one with \`gomi config connect ROUTE\`.`];
  }
  const draft = { route, endpoint: options.endpoint, model: options.model };
  await completeDraft(engine, draft);
  tell('Sending a test request…');
  const trial = await engine.call('setUp.connect', { ...draft, asDefault: options.default });
  return [trial, `${route} ${trialText(trial)}, and is ${options.default ? 'now the default route' : 'connected'}.`];
};

/** Asks for the endpoint, key and model that an API still lacks. Without a terminal it names the option instead. */
async function completeDraft(engine: EngineClient, draft: Draft): Promise<void> {
  const known = (await engine.call('setUp.routes', {})).find(({ name }) => name === draft.route);
  if (known ? known.api !== 'openai' && known.api !== 'ollama' : !draft.endpoint) return;
  if (!draft.endpoint && !known?.endpoint) {
    const question = `a URL, or one of ${PROVIDERS.map(({ title }) => title.split(' ').at(-1)).join(', ')}`;
    if (!isInteractive()) throw new Error(`Pass --endpoint with ${question}.`);
    draft.endpoint = await askEndpoint(`Endpoint (${question}): `);
  }
  const { endpoint } = draft;
  if (endpoint && known?.api !== 'ollama' && isInteractive()) {
    const { keys } = await engine.call('setUp.status', {});
    const kept = keys.find(({ origin }) => origin === URL.parse(endpoint)?.origin);
    const key = await askKey(`Key (Enter for ${kept ? `the one in ${kept.place}` : 'none'}): `);
    if (key) tell(await engine.call('setUp.key', { endpoint, key }));
  }
  if (draft.model || (known?.model && !endpoint)) return;
  const models = await engine.call('setUp.models', draft).catch(async (error: unknown) => {
    if (!isInteractive()) throw error;
    // Some servers answer requests, and have no list.
    tell(messageOf(error));
    const name = await askLine("To try all the same, give a model's name (Enter to stop): ");
    if (!name) throw new Error('Nothing was connected.');
    return [name];
  });
  if (models.length === 1) return void (draft.model = models[0]);
  if (!isInteractive())
    throw new Error(`Pass --model with a model's name. It offers ${models.slice(0, 30).join(', ') || 'none'}.`);
  tell(models.map((model, index) => `${String(index + 1).padStart(4)}  ${model}`).join('\n'));
  const answer = await askLine('Model (its number or name): ');
  draft.model = models[Number(answer) - 1] ?? answer;
}

async function askEndpoint(prompt: string): Promise<string> {
  const { httpUrlSchema } = await import('../common/routes/user-settings-schema.ts');
  for (;;) {
    const { data, error } = httpUrlSchema.safeParse(endpointOf(await askLine(prompt)));
    if (data) return data;
    tell(`That cannot be the endpoint: ${error?.issues[0]?.message}.`);
  }
}

const MAX_KEY_CHARS = 65_536;

async function pipedKey(): Promise<string> {
  let key = '';
  for await (const chunk of process.stdin.setEncoding('utf8') as AsyncIterable<string>) {
    key += chunk;
    if (key.length > MAX_KEY_CHARS) throw new Error('Standard input holds more than 64 KiB. Pipe in the key alone.');
  }
  return key;
}

/** Never an argument, which the shell's history and the list of processes would show. */
async function askKey(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) return pipedKey();
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  using lines = createInterface({ input: process.stdin, output: unseen, terminal: true });
  lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  // Only now that the terminal has stopped echoing.
  process.stderr.write(prompt);
  return await lines.question('').finally(() => tell(''));
}

function setUpText({ routes, defaultRoute, keys }: SetUp): string {
  const width = Math.max(...routes.map(({ name }) => name.length));
  return [
    ...routes.map(
      ({ name, state, detail }) =>
        `${name === defaultRoute ? '*' : ' '} ${name.padEnd(width)}  ${state.padEnd(9)}  ${detail}`,
    ),
    ...keys.map(({ origin, place }) => `\nThe key for ${origin} is in ${place}.`),
  ].join('\n');
}
