import type { Command } from 'commander';
import type { WorkspaceSettings } from '../common/settings.ts';
import { subcommand, withEngine, type CommonOptions } from './engine-command.ts';
import { say, sayJson } from './terminal.ts';

export function addConfigCommand(program: Command): void {
  subcommand(program, 'config [NAME] [VALUE]', "show or change this workspace's settings").action(
    (name: string | undefined, value: string | undefined, options: CommonOptions) =>
      withEngine(options, async (engine) => {
        const { settingsSchema } = await import('../common/schemas.ts');
        const names = Object.keys(settingsSchema.shape) as (keyof WorkspaceSettings)[];
        const shown = name === undefined ? names : names.filter((known) => known === name);
        if (shown.length === 0) throw new Error(`There is no setting "${name}". The settings are ${names.join(', ')}.`);
        if (name !== undefined && value !== undefined)
          await engine.call('settings.change', { [name]: valueOf(name, value) });

        const settings = (await engine.call('subscribe', {}))?.settings;
        if (options.json) sayJson(Object.fromEntries(shown.map((key) => [key, settings?.[key]])));
        else say(shown.map((key) => `${key} = ${JSON.stringify(settings?.[key]) ?? '(not set)'}`).join('\n'));
      }),
  );
}

/** JSON where it is JSON, and otherwise the text itself. A check such as `true` is a command. */
function valueOf(name: string, text: string): unknown {
  if (name === 'check' && text !== 'null') return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
