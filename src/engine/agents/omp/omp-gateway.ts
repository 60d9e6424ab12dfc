// Runs in Bun, outside every sandbox: OMP's own gateway on the user's OMP login. Workers reach it through the relay,
// and so never hold that login. Each line of input names a model, or none, and gets a line of JSON back.
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { throughContextProxy } from '../../../common/routes/context-proxy.ts';
import { messageOf } from '../../../common/text/errors.ts';

declare const Bun: { resolveSync(specifier: string, from: string): string };

interface Model {
  provider: string;
  id: string;
  baseUrl: string;
  contextWindow: number | null;
}

/** The parts of OMP's source that this uses. */
interface Omp {
  discoverAuthStorage(): Promise<{ reload(): Promise<void> }>;
  ModelRegistry: new (storage: unknown) => {
    refresh(strategy: 'offline'): Promise<void>;
    getAvailable(): Model[];
    hasConcreteAuth(provider: string): boolean;
  };
  Settings: { loadReadOnly(): Promise<{ getModelRole(role: string): string | undefined }> };
  resolveModelRoleValue(pattern: string, models: Model[], options: object): { model?: Model };
  pickDefaultAvailableModel(models: Model[], isSignedIn: (provider: string) => boolean): Model | undefined;
  startAuthGateway(options: object): { url: string };
}

const [, , ompFolder = '', contextProxy] = process.argv;
const modules = ['session/auth-broker-config', 'config/model-registry', 'config/model-resolver', 'config/settings']
  .map((name) => `@oh-my-pi/pi-coding-agent/${name}`)
  .concat('@oh-my-pi/pi-ai/auth-gateway');
const omp = {} as Omp;
for (const name of modules) Object.assign(omp, await import(Bun.resolveSync(name, ompFolder)));

const storage = await omp.discoverAuthStorage();
const registry = new omp.ModelRegistry(storage);
const nameOf = ({ provider, id }: Model): string => `${provider}/${id}`;
const served = new Map<string, Model>();
const token = randomBytes(32).toString('hex');
const { url } = omp.startAuthGateway({
  storage,
  bind: '127.0.0.1:0',
  bearerTokens: [token],
  resolveModel: (name: string) => served.get(name),
});

async function lookUp(wanted: string): Promise<object> {
  // The user may have signed in, or chosen another model, since the last time.
  await storage.reload();
  await registry.refresh('offline');
  const settings = await omp.Settings.loadReadOnly();
  const models = registry.getAvailable();
  const pattern = wanted || settings.getModelRole('default');
  const model = pattern
    ? omp.resolveModelRoleValue(pattern, models, { settings }).model
    : omp.pickDefaultAvailableModel(models, (provider) => registry.hasConcreteAuth(provider));
  if (model)
    served.set(
      nameOf(model),
      contextProxy ? { ...model, baseUrl: throughContextProxy(contextProxy, model.baseUrl) } : model,
    );
  const chosen = model && { name: nameOf(model), baseUrl: model.baseUrl, contextTokens: model.contextWindow };
  return { url, token, pattern, chosen, models: models.map(nameOf) };
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await lookUp(JSON.parse(line) as string).catch((error: unknown) => ({ error: messageOf(error) }));
  process.stdout.write(`${JSON.stringify(answer)}\n`);
}
// The engine has gone.
process.exit(0);
