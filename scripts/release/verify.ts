// What must be true of a build before it is released. Each check returns its faults, in words that say what to mend.
import { existsSync } from 'node:fs';
import { glob, readFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import satisfies from 'spdx-satisfies';
import { z } from 'zod';
import { messageOf } from '../../src/common/text/errors.ts';
import type { Install } from '../../src/platform/install.ts';
import { releaseSchema } from '../../src/updates/release.ts';
import { readJsonObject, readManifest } from '../build/overlay.ts';
import { readJsonAs } from '../repository.ts';
import { ALLOWED_HOSTS, ALLOWED_LICENCES, COPYLEFT_EXCEPTIONS, OFF_BY_DEFAULT, UPSTREAMS_OWN_KEYS } from './allowed.ts';
import { findComponents, idOf } from './components.ts';
import { indexLine } from './notices.ts';

export interface Candidate {
  /** The repository. */
  source: string;
  install: Install;
  /** The tag that is being released, if there is one yet. */
  tag?: string;
}

const PAGES = 'out/vs/code/browser/workbench';
const UPSTREAM_NAME = /code.?server|\bcoder\b|visual ?studio|microsoft|(vs)?code[ _-]*oss/i;

const text = (...parts: string[]): Promise<string> => readFile(path.join(...parts), 'utf8');
const json = (...parts: string[]): Promise<Record<string, unknown>> => readJsonObject(path.join(...parts));

/** Each key of the staged product with its value as text, but for those that are upstream's on purpose. */
async function productEntries(install: Install): Promise<[string, string][]> {
  return Object.entries(await json(install.codeOss, 'product.json'))
    .filter(([key]) => !(key in UPSTREAMS_OWN_KEYS))
    .map(([key, value]) => [key, JSON.stringify(value)]);
}

async function* identity({ source, install }: Candidate): AsyncGenerator<string> {
  const [own, staged] = await Promise.all([json(source, 'product.json'), json(install.codeOss, 'product.json')]);
  const names = { nameShort: 'Gomi', nameLong: 'Gomi IDE', applicationName: 'gomi-ide', urlProtocol: 'gomi' };
  const places = { dataFolderName: '.gomi-ide', darwinBundleIdentifier: 'com.gomi.ide' };
  for (const [key, value] of Object.entries({ ...own, ...names, ...places })) {
    if (!isDeepStrictEqual(staged[key], value)) yield `The built product's ${key} is not ${JSON.stringify(value)}.`;
  }
  // With one of upstream's ids, Gomi's installer would replace upstream's app.
  for (const key of Object.keys(staged).filter((name) => /(AppId|UUID|Mutex|MutexName)$/.test(name))) {
    if (!(key in own)) yield `product.json does not set ${key}, so the build has upstream's.`;
  }
  if (!(await text(install.codeOss, PAGES, 'product.js')).includes(JSON.stringify(staged, null, 2))) {
    yield 'The page is given another product than the server.';
  }
  const { publisher, name } = await json(install.extension, 'package.json');
  if (publisher !== 'gomi' || name !== 'gomi') yield 'The built-in contribution is not gomi.gomi.';
}

async function* versions({ source, install, tag }: Candidate): AsyncGenerator<string> {
  const version = String((await json(source, 'package.json')).version);
  const manifests = [install.extension, install.ompPlugin].map((dir) => path.join(dir, 'package.json'));
  for (const file of [path.join(source, 'package-lock.json'), install.release, ...manifests]) {
    const found = String((await json(file)).version);
    if (found !== version) yield `${file} has the version ${found}, not ${version}.`;
  }
  if (tag !== undefined && tag !== `v${version}`)
    yield `The tag is ${tag}, but package.json has the version ${version}.`;
  if (!releasesIn(await text(source, 'CHANGELOG.md')).includes(version))
    yield `CHANGELOG.md has no heading "## ${version}".`;
  const { codeOss } = await readManifest();
  if ((await json(install.codeOss, 'package.json')).version !== codeOss)
    yield `The staged Code - OSS is not ${codeOss}.`;
}

export const releasesIn = (changelog: string): string[] => changelog.match(/(?<=^## )\S+/gm) ?? [];

function isAllowed(licence: string): boolean {
  try {
    return satisfies(licence, ALLOWED_LICENCES);
  } catch {
    // It is not an SPDX expression.
    return false;
  }
}

async function* licences({ install }: Candidate): AsyncGenerator<string> {
  for (const component of await findComponents(install)) {
    const { name, licence, where } = component;
    if (isAllowed(licence) || COPYLEFT_EXCEPTIONS.some((rule) => rule.name.test(name) && rule.licence === licence))
      continue;
    yield `${idOf(component)}, in ${where}, has the licence ${licence}. Drop it, or allow it in scripts/release/allowed.ts.`;
  }
}

async function* notices({ install }: Candidate): AsyncGenerator<string> {
  const upstreams = ['LICENSE', 'ThirdPartyNotices.txt'].map((name) => path.join(install.codeOss, name));
  for (const file of [path.join(install.root, 'LICENSE'), ...upstreams])
    if (!existsSync(file)) yield `${file} is missing.`;
  const written = await text(install.notices);
  const lines = new Set(written.split('\n'));
  for (const component of await findComponents(install)) {
    if (!lines.has(indexLine(component))) yield `The notices do not list ${idOf(component)}.`;
    else if (!lines.has(idOf(component))) yield `The notices have no licence text for ${idOf(component)}.`;
  }
}

async function* branding({ source, install }: Candidate): AsyncGenerator<string> {
  for (const [key, value] of await productEntries(install)) {
    // An address is for the check of endpoints.
    if (UPSTREAM_NAME.test(value.replaceAll(/https:[^"]*/g, ''))) yield `The built product's ${key} names upstream.`;
  }
  for (const name of [`${PAGES}/workbench.html`, `${PAGES}/callback.html`, 'out/nls.messages.js']) {
    const [found] = /code-server|Visual Studio Code/.exec(await text(install.codeOss, name)) ?? [];
    if (found) yield `${name} says "${found}".`;
  }
  const { add } = (await readManifest()).targets.server;
  for await (const picture of glob('out/media/{code-icon,letterpress}*', { cwd: install.codeOss })) {
    const ours = add[picture.replaceAll(path.sep, '/')];
    if (!ours || (await text(source, ours)) !== (await text(install.codeOss, picture)))
      yield `${picture} is not Gomi's.`;
  }
}

export function* outsideHosts(content: string, where: string): Generator<string> {
  for (const host of new Set(content.match(/(?<=\b(?:https?|wss?):\/\/)(?:\{\{\w+\}\})?[\w.-]*\w/g))) {
    if (ALLOWED_HOSTS.some((rule) => rule.host.test(host))) continue;
    yield `${where} names ${host}. Take it out, or allow it in scripts/release/allowed.ts.`;
  }
}

async function* endpoints({ source, install }: Candidate): AsyncGenerator<string> {
  for (const [key, value] of await productEntries(install)) yield* outsideHosts(value, `The built product's ${key}`);
  for await (const file of glob('{src,electron}/**/*.{ts,tsx,css,json,yml}', { cwd: source })) {
    yield* outsideHosts(await text(source, file), file);
  }
  const settings = z.record(z.string(), z.unknown());
  const product = z.object({ enableTelemetry: z.unknown(), workbench: z.object({ configurationDefaults: settings }) });
  const { enableTelemetry, workbench } = await readJsonAs(product, path.join(install.codeOss, 'product.json'));
  if (enableTelemetry !== false) yield 'The built product has telemetry on.';

  const properties = z.record(z.string(), z.object({ default: z.unknown().optional() }));
  const extension = z.object({ contributes: z.object({ configuration: z.object({ properties }) }) });
  const { configuration } = (await readJsonAs(extension, path.join(install.extension, 'package.json'))).contributes;
  for (const name of OFF_BY_DEFAULT) {
    const value = workbench.configurationDefaults[name] ?? configuration.properties[name]?.default;
    if (value !== false && value !== 'off') yield `${name} reaches out by itself, and is not off by default.`;
  }
  const { feed } = await readJsonAs(releaseSchema, install.release);
  if (feed && !feed.startsWith('https://')) yield `The update feed, ${feed}, is not https.`;
}

/** The faults of each check. One that cannot finish has that as its fault. */
export async function verifyRelease(candidate: Candidate): Promise<Record<string, string[]>> {
  const checks = Object.entries({ identity, versions, licences, notices, branding, endpoints });
  const results = checks.map(async ([name, check]) => {
    const faults = await Array.fromAsync(check(candidate)).catch((error: unknown) => [messageOf(error)]);
    return [name, faults] as const;
  });
  return Object.fromEntries(await Promise.all(results));
}
