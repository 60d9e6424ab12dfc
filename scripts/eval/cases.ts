import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { parseAs } from '../../src/common/text/parse.ts';
import { readJsoncFile } from '../../src/platform/jsonc.ts';

const caseSchema = z.strictObject({
  /** The project's folder, from the case's. */
  project: z.string(),
  size: z.enum(['small', 'medium', 'large']),
  /** The case's files that are copied to the top of the changed project, where `judge` is then run. */
  hidden: z.array(z.string()).min(1),
  judge: z.string().min(1),
});

export interface Case extends z.infer<typeof caseSchema> {
  name: string;
  dir: string;
  request: string;
}

/** Each folder of `root` that has a `case.json` is one case. */
export async function readCases(root: string, only: readonly string[] = []): Promise<Case[]> {
  const names = (await readdir(root)).filter((name) => existsSync(path.join(root, name, 'case.json'))).sort();
  const unknown = only.find((name) => !names.includes(name));
  if (unknown) throw new Error(`There is no case "${unknown}". The cases are ${names.join(', ')}.`);
  if (names.length === 0) throw new Error(`No folder in ${root} has a case.json.`);
  return Promise.all(
    (only.length > 0 ? only : names).map(async (name) => {
      const dir = path.resolve(root, name);
      const file = path.join(dir, 'case.json');
      const fields = parseAs(caseSchema, readJsoncFile(file), file);
      const request = new TextDecoder().decode(await readFile(path.join(dir, 'request.md')));
      return { ...fields, name, dir, request, project: path.resolve(dir, fields.project) };
    }),
  );
}
