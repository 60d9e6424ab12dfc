import type { Command } from 'commander';
import { addConnectCommands } from './config-connect.ts';
import { subcommand, withEngine, type CommonOptions } from './engine-command.ts';
import { say, sayJson, tell } from './terminal.ts';

interface ConfigOptions extends CommonOptions {
  unset?: boolean;
}

export function addConfigCommand(program: Command): void {
  const config = subcommand(program, 'config', 'show or change a setting, or connect a model')
    .argument('[NAME]', 'a setting, such as concurrency or limits.run.costUsd')
    .argument('[VALUE]', 'JSON, or plain text')
    .option('--unset', 'go back to the default, or remove the key')
    .action(async (name: string | undefined, text: string | undefined, options: ConfigOptions) => {
      if (options.unset && (name === undefined || text !== undefined))
        config.error('error: --unset takes a NAME and no VALUE');
      const { settingsSchema } = await import('../common/run/schemas.ts');
      const { userSettingsSchema } = await import('../common/routes/user-settings-schema.ts');
      const ofWorkspace = Object.keys(settingsSchema.shape);
      const names = [...ofWorkspace, ...Object.keys(userSettingsSchema.shape).filter((key) => key !== '$schema')];
      const [first = ''] = name?.split('.') ?? [];
      if (name !== undefined && !names.includes(ofWorkspace.includes(first) ? name : first))
        throw new Error(`There is no setting "${name}". The settings are ${names.join(', ')}.`);

      const shown = {
        ...((name === undefined || ofWorkspace.includes(name)) && (await workspaceSettings(name, text, options))),
        ...(!ofWorkspace.includes(first) && (await userSettings(name, text, options))),
      };
      if (options.json) sayJson(shown);
      else
        say(
          Object.entries(shown)
            .flatMap(([key, value]) => linesOf(key, value, !ofWorkspace.includes(key)))
            .join('\n'),
        );
    });
  addConnectCommands(config);
}

type Shown = Record<string, unknown>;

const isSection = (value: unknown): value is Shown =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function linesOf(name: string, value: unknown, opens: boolean): string[] {
  const fields = opens && isSection(value) ? Object.entries(value) : [];
  if (fields.length === 0) return [`${name} = ${JSON.stringify(value) ?? '(not set)'}`];
  return fields.flatMap(([key, field]) => linesOf(`${name}.${key}`, field, true));
}

async function workspaceSettings(
  name: string | undefined,
  text: string | undefined,
  options: ConfigOptions,
): Promise<Shown> {
  const { DEFAULT_SETTINGS } = await import('../common/run/settings.ts');
  let settings: Shown = {};
  await withEngine(options, async (engine) => {
    if (name === 'check' && options.unset) throw new Error('Give another command, or `null` for no check.');
    if (name !== undefined && (text !== undefined || options.unset)) {
      const defaults: Shown = DEFAULT_SETTINGS;
      // A check such as `true` is a command.
      const value = text === undefined ? defaults[name] : name === 'check' && text !== 'null' ? text : valueOf(text);
      await engine.call('settings.change', { [name]: value });
    }
    settings = { check: undefined, ...(await engine.call('subscribe', {}))?.settings };
  });
  return name === undefined ? settings : { [name]: settings[name] };
}

async function userSettings(
  name: string | undefined,
  text: string | undefined,
  { unset }: ConfigOptions,
): Promise<Shown> {
  const { readUserSettings } = await import('../settings/user-settings.ts');
  const { changeUserSettings, requireSetting } = await import('../settings/change-settings.ts');
  const { resolveRoute } = await import('../settings/resolve-route.ts');
  const path = name?.split('.') ?? [];
  if (name === 'defaultRoute' && text !== undefined) resolveRoute(text, readUserSettings(process.env), process.env);
  const value = text === undefined || path.at(-1) === 'model' || path.at(-2) === 'env' ? text : valueOf(text);
  if (text !== undefined || unset) changeUserSettings([[path, value]], process.env);
  if (text === undefined && !unset) requireSetting(path);

  const { policies, ceilings: _, $schema: __, ...all } = readUserSettings(process.env);
  if (name === undefined) return all;
  const effective = path.reduce<unknown>((section, key) => (isSection(section) ? section[key] : undefined), all);
  const isOverruled = value !== undefined && !isSection(value) && JSON.stringify(effective) !== JSON.stringify(value);
  if (isOverruled && policies.length > 0)
    tell(`It is saved, but ${policies.map(({ file }) => file).join(' or ')} overrules it.`);
  return { [name]: effective };
}

/** JSON where it is JSON, and otherwise the text itself. */
function valueOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
