// What VS Code, VSCodium and Cursor keep for their user, and how it joins Gomi's. Their files are only ever read.
import { existsSync, readFileSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, type JSONPath } from 'jsonc-parser';
import { z } from 'zod';
import { parseAs } from '../../common/text/parse.ts';
import { parseJsonc } from '../../platform/jsonc.ts';

export interface OtherEditor {
  name: string;
  /** Holds `settings.json` and `keybindings.json`. */
  userDir: string;
  extensionList: string;
}

/** A file of Gomi's as it will be. */
export interface Merged {
  text: string;
  added: number;
  /** The names of the settings or commands that were not taken. */
  leftOut: string[];
}

const EDITORS = [
  { name: 'VS Code', config: 'Code', data: '.vscode' },
  { name: 'VSCodium', config: 'VSCodium', data: '.vscode-oss' },
  { name: 'Cursor', config: 'Cursor', data: '.cursor' },
];

const MAX_FILE_BYTES = 5 << 20;
const MAX_ENTRIES = 2000;

/** Another editor's own AI, updates and accounts mean nothing here, and a key that is bound to them would go dead. */
const FOREIGN =
  /^(chat|inlineChat|github\.copilot|mcp|cursor|cursorai|composer|composerMode|aichat|aipopup|workbench\.action\.chat|update|settingsSync)\./i;
/** Trust lets agents run a folder's code, so that and Gomi's own settings are decided in Gomi. */
const DECIDED_HERE = /^(gomi|telemetry|security\.workspace\.trust)(\.|$)/;
const FOREIGN_EXTENSION = /^(github\.copilot|anysphere\.|ms-vscode-remote\.)/;

const settingsSchema = z.record(z.string(), z.unknown()).default({});
const bindingsSchema = z.array(z.looseObject({ command: z.string().optional() })).default([]);
const extensionsSchema = z
  .array(z.object({ identifier: z.object({ id: z.string().regex(/^[\w-]+\.[\w.-]+$/) }) }))
  .default([]);

export function findEditors(home: string = os.homedir(), env: NodeJS.ProcessEnv = process.env): OtherEditor[] {
  const configDirs: Partial<Record<NodeJS.Platform, string>> = {
    darwin: path.join(home, 'Library/Application Support'),
    win32: env.APPDATA,
  };
  const configDir = configDirs[process.platform] ?? (env.XDG_CONFIG_HOME || path.join(home, '.config'));
  return EDITORS.map(({ name, config, data }) => ({
    name,
    userDir: path.join(configDir, config, 'User'),
    extensionList: path.join(home, data, 'extensions/extensions.json'),
  })).filter(({ userDir }) => existsSync(userDir));
}

function read<T extends object>(file: string, schema: z.ZodType<T>): { text: string; value: T } {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_FILE_BYTES)
    throw new Error(`${file} is over ${MAX_FILE_BYTES >> 20} MB, which is too large to import.`);
  const text = size === 0 ? '' : new TextDecoder().decode(readFileSync(file));
  const value = parseAs(schema, parseJsonc(text, file), `${file} cannot be read`);
  if (Object.keys(value).length > MAX_ENTRIES)
    throw new Error(`${file} has over ${MAX_ENTRIES} entries, which is too many to import.`);
  return { text, value };
}

function withEntries(text: string, entries: [JSONPath, unknown][]): string {
  const options = { isArrayInsertion: true, formattingOptions: { insertSpaces: true, tabSize: 2 } };
  return entries.reduce((result, [at, value]) => applyEdits(result, modify(result, at, value, options)), text);
}

/** Adds to Gomi's settings those that it lacks. What is there, comments too, stays as it is. */
export function mergeSettings(from: string, into: string): Merged {
  const own = read(into, settingsSchema);
  const fresh = Object.entries(read(from, settingsSchema).value).filter(([name]) => !Object.hasOwn(own.value, name));
  const isTaken = (name: string): boolean => !FOREIGN.test(`${name}.`) && !DECIDED_HERE.test(name);
  const taken = fresh.filter(([name]) => isTaken(name));
  return {
    text: withEntries(
      own.text,
      taken.map(([name, value]) => [[name], value]),
    ),
    added: taken.length,
    leftOut: fresh.map(([name]) => name).filter((name) => !isTaken(name)),
  };
}

/** The last binding of a key wins, so the imported ones go before Gomi's own. */
export function mergeBindings(from: string, into: string): Merged {
  const own = read(into, bindingsSchema);
  const fresh = read(from, bindingsSchema).value.filter(
    (binding) => !own.value.some((other) => isDeepStrictEqual(other, binding)),
  );
  const taken = fresh.filter(({ command = '' }) => !FOREIGN.test(command.replace(/^-/, '')));
  const text = withEntries(
    own.text,
    taken.map((binding, index) => [[index], binding]),
  );
  return {
    text,
    added: taken.length,
    leftOut: fresh.filter((binding) => !taken.includes(binding)).map(({ command = '' }) => command),
  };
}

export function extensionsOf({ extensionList }: OtherEditor): string[] {
  const ids = read(extensionList, extensionsSchema).value.map(({ identifier }) => identifier.id.toLowerCase());
  return [...new Set(ids)].filter((id) => !FOREIGN_EXTENSION.test(id)).sort();
}
