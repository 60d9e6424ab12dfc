// Turns a checkout of upstream's source into Gomi's. Each file is worked out from upstream's commit and never from what
// is on the disk, so a second run changes nothing and a changed overlay replaces the old one.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, readFile, readdir, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { drifted, edited, readJsonObject, requireVersion, type Manifest } from '../build/overlay.ts';
import { sha256Of } from '../release/seal.ts';
import { readJsonAs, root } from '../repository.ts';

/** In the checkout: the parts of Gomi that go into the app, laid out as its `resources` folder will be. */
export const PAYLOAD = 'gomi';
/** In the checkout: the hash of each file as the overlay last wrote it, which tells those from a developer's edits. */
const RECORD = '.gomi-overlay.json';
const recordSchema = z.object({ version: z.literal(1), files: z.record(z.string(), z.string()) });

export interface Fork {
  dir: string;
  manifest: Manifest;
  /** The built product. */
  product: string;
}

export interface Change {
  /** From the top of the checkout. */
  name: string;
  make(): Promise<void>;
}

export const hasCheckout = async (dir: string): Promise<boolean> => existsSync(dir) && (await readdir(dir)).length > 0;

export function cloneArguments({ dir, manifest }: Fork): string[] {
  const settings = ['core.autocrlf=false', 'core.longpaths=true', 'advice.detachedHead=false'];
  const pinned = ['--depth=1', `--branch=${manifest.codeOss}`, ...settings.map((setting) => `--config=${setting}`)];
  return ['clone', ...pinned, '--', manifest.targets.source.repository, dir];
}

/** What it would take to bring the checkout in line with the manifest. It writes nothing, and throws on any drift. */
export async function planOverlay(fork: Fork): Promise<Change[]> {
  const { dir, manifest, product } = fork;
  await requirePinnedCommit(fork);
  const recordFile = path.join(dir, RECORD);
  const recorded = existsSync(recordFile) ? (await readJsonAs(recordSchema, recordFile)).files : {};
  const wanted = await wantedFiles(fork);
  const changes: Change[] = [];
  for (const name of new Set([...wanted.keys(), ...Object.keys(recorded)])) {
    const file = path.join(dir, name);
    const content = wanted.get(name) ?? (await pristine(dir, name));
    const current = existsSync(file) ? await readFile(file) : undefined;
    if (current?.equals(content)) continue;
    if (current && hash('sha256', current) !== recorded[name] && !current.equals(await pristine(dir, name))) {
      throw new Error(`${file} has edits that are not the overlay's. Move them into the manifest, or undo them.`);
    }
    changes.push({ name, make: () => writeFile(file, content) });
  }
  for (const [to, from] of Object.entries(manifest.targets.source.carry)) {
    const [source, target] = [path.join(product, from), path.join(dir, PAYLOAD, to)];
    if (existsSync(target) && (await fingerprint(target)) === (await fingerprint(source))) continue;
    changes.push({ name: `${PAYLOAD}/${to}`, make: () => replaceTree(source, target) });
  }
  const files = Object.fromEntries([...wanted].map(([name, content]) => [name, hash('sha256', content)]));
  const record = { name: RECORD, make: () => writeFile(recordFile, JSON.stringify({ version: 1, files })) };
  return JSON.stringify(files) === JSON.stringify(recorded) ? changes : [...changes, record];
}

async function requirePinnedCommit({ dir, manifest }: Fork): Promise<void> {
  if (!existsSync(path.join(dir, '.git'))) {
    throw new Error(`${dir} is not a checkout of Code - OSS. Name one, or a new folder to clone it into.`);
  }
  const { stdout } = await execa('git', ['tag', '--points-at', 'HEAD'], { cwd: dir });
  if (!stdout.split('\n').includes(manifest.codeOss)) {
    throw new Error(`${dir} is not at the tag ${manifest.codeOss}. Check that tag out, or name a new folder.`);
  }
  await requireVersion(dir, manifest);
}

/** A file as git checks it out, with this system's line ends. */
async function pristine(cwd: string, name: string): Promise<Buffer> {
  const options = { cwd, encoding: 'buffer', stripFinalNewline: false, reject: false } as const;
  const { failed, stdout } = await execa('git', ['cat-file', '--filters', `HEAD:${name}`], options);
  if (failed) throw drifted(`it has no ${name}`);
  return Buffer.from(stdout);
}

async function wantedFiles({ dir, manifest }: Fork): Promise<Map<string, Buffer>> {
  const { replace, edits } = manifest.targets.source;
  const upstream = z.looseObject({}).parse(JSON.parse((await pristine(dir, 'product.json')).toString()));
  // Upstream's build reads its own keys, so those that name its services are emptied instead of dropped.
  const emptied = manifest.product.remove.filter((key) => key in upstream).map((key) => [key, ''] as const);
  const own = await readJsonObject(path.join(root, manifest.product.merge));
  const merged = JSON.stringify({ ...upstream, ...Object.fromEntries(emptied), ...own }, null, '\t');
  const wanted = new Map<string, Buffer>([['product.json', Buffer.from(`${merged}\n`)]]);

  for (const [name, from] of Object.entries(replace)) {
    await pristine(dir, name);
    wanted.set(name, await readFile(path.join(root, from)));
  }
  const defaults = JSON.stringify(manifest.workbench.configurationDefaults);
  for (const edit of edits) {
    const text = (wanted.get(edit.file) ?? (await pristine(dir, edit.file))).toString();
    wanted.set(edit.file, Buffer.from(edited(text, edit).replace('{{configurationDefaults}}', () => defaults)));
  }
  return wanted;
}

/** The same for two files, or two folders, with the same names and bytes. */
async function fingerprint(top: string): Promise<string> {
  if ((await stat(top)).isFile()) return sha256Of(top);
  const lines = [];
  for (const entry of await readdir(top, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile()) lines.push(`${path.relative(top, file)} ${await sha256Of(file)}`);
  }
  return lines.sort().join('\n');
}

async function replaceTree(source: string, target: string): Promise<void> {
  await rm(target, { recursive: true, force: true });
  await cp(source, target, { recursive: true, verbatimSymlinks: true });
}
