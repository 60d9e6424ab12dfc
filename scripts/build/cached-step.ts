import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { root } from '../repository.ts';

interface Step {
  /** Shown while the step runs. */
  title: string;
  /** The folder that the step fills. It is emptied first. */
  output: string;
  /** Files, from the repository's root, whose content decides the output. */
  inputs: readonly string[];
  /** Anything else that decides it. */
  key?: string;
}

/** Runs a slow step unless its output was made, to the end, from the same inputs. */
export async function cachedStep(step: Step, make: () => Promise<void>): Promise<void> {
  const hash = createHash('sha256').update(step.key ?? '');
  for (const input of step.inputs) hash.update(await readFile(path.resolve(root, input)));
  const digest = hash.digest('hex');
  const stamp = path.join(step.output, '.built-from');
  if (existsSync(stamp) && (await readFile(stamp, 'utf8')) === digest) return;

  console.error(`${step.title}…`);
  const started = performance.now();
  await rm(step.output, { recursive: true, force: true });
  await mkdir(step.output, { recursive: true });
  await make();
  await writeFile(stamp, digest);
  console.error(`${step.title}: done in ${Math.round((performance.now() - started) / 1000)} s`);
}
