// Edits the user's settings.json in place, so that its comments and layout stay.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree, type Node } from 'jsonc-parser';
import { z } from 'zod';
import { parseAs } from '../common/text/parse.ts';
import { userSettingsSchema } from '../common/routes/user-settings-schema.ts';
import { parseJsonc, readText } from '../platform/jsonc.ts';
import { replacePrivateFile } from '../platform/replace-file.ts';
import { userSettingsFile } from './user-settings.ts';

const SCHEMA_FILE = 'settings.schema.json';

/** A setting's path, and its new value or undefined to remove it. */
export type SettingChange = readonly [path: readonly string[], value: unknown];

/** Throws if no setting has this path. */
export function requireSetting(at: readonly string[]): void {
  const probe = at.reduceRight<unknown>((value, key) => ({ [key]: value }), null);
  const unknown = userSettingsSchema.safeParse(probe).error?.issues.find(({ code }) => code === 'unrecognized_keys');
  if (unknown) throw new Error(`${at.join('.')}: ${unknown.message}.`);
}

function withoutCommaAfter(text: string, { offset, length }: Node): string {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  const next = scanner.getTokenOffset();
  return text[next] === ',' ? text.slice(0, next) + text.slice(next + 1) : text;
}

/** Makes all of the changes or none. The result must be valid, so a change can also mend a file that was not. */
export function changeUserSettings(changes: readonly SettingChange[], env: NodeJS.ProcessEnv): void {
  const file = userSettingsFile(env);
  let text = readText(file);
  const all = parseJsonc(text, file) === undefined ? [[['$schema'], `./${SCHEMA_FILE}`] as const, ...changes] : changes;
  for (const [[...at], value] of all) {
    const tree = parseTree(text);
    if (value === undefined) {
      const property = tree && findNodeAtLocation(tree, at)?.parent;
      if (!property) continue;
      // jsonc-parser would leave the comma after an object's only property, which is then no JSON.
      if (property.parent?.children?.length === 1) text = withoutCommaAfter(text, property);
    }
    text = applyEdits(
      text,
      modify(text, at, value, { formattingOptions: { insertSpaces: true, tabSize: 2, insertFinalNewline: true } }),
    );
  }
  parseAs(userSettingsSchema, parseJsonc(text, file), `Nothing was changed in ${file}`);
  const schema = z.toJSONSchema(userSettingsSchema, { io: 'input', target: 'draft-7' });
  const forEditors = { ...schema, allowComments: true, allowTrailingCommas: true };
  writeFileSync(path.join(path.dirname(file), SCHEMA_FILE), JSON.stringify(forEditors));
  replacePrivateFile(file, text);
}
