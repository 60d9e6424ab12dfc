// Finds every piece of other people's software in a built product, by looking at the product.
import { existsSync } from 'node:fs';
import { glob, readdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Install } from '../../src/platform/install.ts';
import { readJsonAs, root } from '../repository.ts';
import { bundledPackages } from './bundled-packages.ts';

export interface Component {
  name: string;
  version: string;
  /** An SPDX expression, or UNKNOWN. */
  licence: string;
  /** The part of the product that holds it. */
  where: string;
  /** The licence and notice files that it comes with. */
  files: string[];
  /** Who holds the rights, for a component whose own files do not say. */
  credit?: string;
}

const LICENCE_FILE = /^(un)?licen[cs]e|^copying|^notice|^third.?party.?(notices|licen)|-licen[cs]e\.txt$/i;

const named = (key: string): z.ZodType<string | undefined> =>
  z
    .union([z.string(), z.record(z.string(), z.string()).transform((value) => value[key])])
    .optional()
    .catch(undefined);

const packageSchema = z.object({
  name: z.string(),
  version: z.string().optional(),
  license: named('type'),
  licenses: z.array(named('type')).optional().catch(undefined),
  author: named('name'),
});

const condaSchema = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string(),
  files: z.array(z.string()),
  extracted_package_dir: z.string().default(''),
});

export async function findComponents(install: Install): Promise<Component[]> {
  const bundled = await bundledPackages();
  const folders = await Array.fromAsync(glob('{,*/,*/*/,*/*/*/}node_modules', { cwd: install.root }));
  const groups = await Promise.all([
    codeOss(install),
    node(install),
    bun(),
    ...bundled.map(({ bundle, dir }) => npmPackage(dir, bundle)),
    ...folders.map((name) => npmPackages(path.join(install.root, name), path.dirname(name).replaceAll('\\', '/'))),
  ]);
  const byId = Map.groupBy(groups.flat(), idOf);
  return [...byId.values()]
    .flatMap((copies) => {
      const where = [...new Set(copies.map((copy) => copy.where))].sort().join(', ');
      return copies.slice(0, 1).map((first) => ({ ...first, where }));
    })
    .sort((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
}

export const idOf = ({ name, version }: Component): string => `${name} ${version}`;

async function licenceFiles(dir: string): Promise<string[]> {
  const entries = existsSync(dir) ? await readdir(dir, { withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => path.join(dir, entry.name))
    .sort();
}

async function npmPackages(modules: string, where: string): Promise<Component[]> {
  const manifests = await Array.fromAsync(glob(['[!@]*/package.json', '@*/*/package.json'], { cwd: modules }));
  const found = manifests.map(async (manifest) => {
    const dir = path.join(modules, path.dirname(manifest));
    return [...(await npmPackage(dir, where)), ...(await npmPackages(path.join(dir, 'node_modules'), where))];
  });
  return (await Promise.all(found)).flat();
}

async function npmPackage(dir: string, where: string): Promise<Component[]> {
  const { name, version, license, licenses, author } = await readJsonAs(packageSchema, path.join(dir, 'package.json'));
  // Every published package has a version. Those without are Gomi's own stand-ins.
  if (!version) return [];
  const licence = license ?? licenses?.join(' OR ') ?? 'UNKNOWN';
  const files = await licenceFiles(dir);
  const credit = files.length === 0 ? `By ${author ?? `the authors of ${name}`}.` : undefined;
  return [{ name, version, licence, where, files, credit }];
}

async function codeOss(install: Install): Promise<Component[]> {
  const { version } = await readJsonAs(z.object({ version: z.string() }), path.join(install.codeOss, 'package.json'));
  const extensions = path.join(install.codeOss, 'extensions');
  const manifests = (await Array.fromAsync(glob('*/package.json', { cwd: extensions }))).sort();
  const dirs = [install.codeOss, ...manifests.map((manifest) => path.join(extensions, path.dirname(manifest)))];
  const files = await Promise.all(dirs.map(licenceFiles));
  const credit =
    'Copyright (c) 2015 - present Microsoft Corporation. This build of it is from code-server, by Coder Technologies Inc.';
  return [{ name: 'Code - OSS', version, licence: 'MIT', where: 'code-oss', files: files.flat(), credit }];
}

/** The product's Node is a copy of the one that runs the build. conda-forge's brings shared libraries with it. */
async function node(install: Install): Promise<Component[]> {
  const where = 'runtime/node';
  const staged = path.resolve(install.node, '../..');
  const records = path.resolve(process.execPath, '../../conda-meta');
  if (!existsSync(records)) {
    const files = await licenceFiles(staged);
    return [{ name: 'nodejs', version: process.versions.node, licence: 'MIT', where, files }];
  }
  const shipped = new Set((await readdir(staged, { recursive: true })).map((file) => file.replaceAll('\\', '/')));
  const found: Component[] = [];
  for await (const record of glob('*.json', { cwd: records })) {
    const conda = await readJsonAs(condaSchema, path.join(records, record));
    if (!conda.files.some((file) => shipped.has(file))) continue;
    const files = await licenceFiles(path.join(conda.extracted_package_dir, 'info/licenses'));
    const credit = files.length === 0 ? `By the authors of ${conda.name}, as built by conda-forge.` : undefined;
    found.push({ name: conda.name, version: conda.version, licence: conda.license, where, files, credit });
  }
  return found;
}

/** Bun's package is one executable, with no licence file. */
async function bun(): Promise<Component[]> {
  const lock = z.object({ packages: z.object({ 'node_modules/bun': z.object({ version: z.string() }) }) });
  const { version } = (await readJsonAs(lock, path.join(root, 'build/omp/package-lock.json'))).packages[
    'node_modules/bun'
  ];
  const credit =
    'By the authors of Bun, and shipped unchanged as a program of its own. JavaScriptCore (LGPL 2) and TinyCC (LGPL 2.1) ' +
    'are linked into it. Its source, the other libraries in it and the steps to link it anew are in ' +
    `https://github.com/oven-sh/bun/blob/bun-v${version}/LICENSE.md`;
  const licence = 'MIT AND LGPL-2.0-only AND LGPL-2.1-only';
  return [{ name: 'bun', version, licence, where: 'runtime/omp', files: [], credit }];
}
