// The commands that the user always allows in a project. They are kept under GOMI_HOME, so the project cannot add one.
import path from 'node:path';
import { z } from 'zod';
import { parseAs } from '../../common/text/parse.ts';
import { gomiHome, workspaceStateDir } from '../../platform/home.ts';
import { parseJsonc } from '../../platform/jsonc.ts';
import { realPath } from '../../platform/real-path.ts';
import { replacePrivateFile } from '../../platform/replace-file.ts';
import { plain, readText } from '../protocol/text-file.ts';

const fileSchema = z.object({ version: z.literal(1), commands: z.array(z.string()) });

const fileFor = (folder: string): string =>
  path.join(workspaceStateDir(path.join(gomiHome(), 'omp'), realPath(folder)), 'allowed-commands.json');

export function allowedCommands(folder: string): string[] {
  const file = fileFor(folder);
  const text = readText(file);
  return text ? parseAs(fileSchema, parseJsonc(plain(text), file), file).commands : [];
}

export function setAllowedCommands(folder: string, commands: string[]): void {
  replacePrivateFile(fileFor(folder), `${JSON.stringify({ version: 1, commands }, null, 2)}\n`);
}
