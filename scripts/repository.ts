import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import type { z } from 'zod';
import { messageOf } from '../src/common/text/errors.ts';
import { parseAs } from '../src/common/text/parse.ts';
import { installAt, type Install } from '../src/platform/install.ts';

export const root: string = path.resolve(import.meta.dirname, '..');
export const cacheDir: string = path.join(root, '.cache');
/** The product as `npm run build` lays it out. */
export const dist: Install = installAt(path.join(root, 'dist', 'gomi-ide'));

/** Runs a tool in the repository with its output shown, and ends this script with its status if it fails. */
export async function runTool(file: string, args: readonly string[]): Promise<void> {
  const { failed, exitCode } = await execa(file, args, { cwd: root, stdio: 'inherit', reject: false });
  if (failed) process.exit(exitCode ?? 1);
}

export async function readJsonAs<Schema extends z.ZodType>(schema: Schema, file: string): Promise<z.output<Schema>> {
  return parseAs(schema, JSON.parse(await readFile(file, 'utf8')), file);
}

/** This process's environment, less what npm and this repository have added to build with. */
export function usersEnvironment(): NodeJS.ProcessEnv {
  const isBuildTool = (entry: string): boolean =>
    entry.endsWith(path.join('node_modules', '.bin')) || entry.endsWith('node-gyp-bin') || entry.startsWith(cacheDir);
  const entries = process.env.PATH?.split(path.delimiter).filter((entry) => !isBuildTool(entry));
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$|P(ATH|ath)$)/.test(name));
  return { ...Object.fromEntries(kept), PATH: entries?.join(path.delimiter) };
}

export function exitWithMessage(error: unknown): never {
  console.error(messageOf(error));
  process.exit(1);
}
