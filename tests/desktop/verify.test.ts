import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeNotices } from '../../scripts/release/notices.ts';
import { verifyRelease } from '../../scripts/release/verify.ts';
import { dist, root } from '../../scripts/repository.ts';
import { installAt } from '../../src/platform/install.ts';
import { tempDir, writeFiles } from '../support/files.ts';

const PAGES = 'code-oss/out/vs/code/browser/workbench';
const PRODUCT = 'code-oss/product.json';
const EXTENSION = 'code-oss/extensions/gomi/package.json';
const CLEAN = { identity: [], versions: [], licences: [], notices: [], branding: [], endpoints: [] };

/** A copy of the few files that the checks read, with the repository's under `source/`. */
async function smallCopy() {
  const install = installAt(tempDir({ 'runtime/node/bin/node': '' }));
  const built = [
    'release.json',
    'omp-plugin/package.json',
    PRODUCT,
    EXTENSION,
    'code-oss/out/nls.messages.js',
    ...['package.json', 'LICENSE', 'ThirdPartyNotices.txt', 'out/media/code-icon.svg'].map(
      (name) => `code-oss/${name}`,
    ),
    ...['workbench.html', 'callback.html', 'product.js'].map((name) => `${PAGES}/${name}`),
  ];
  const at = (name: string) => path.join(install.root, name);
  for (const name of built) fs.cpSync(path.join(dist.root, name), at(name));
  for (const name of ['product.json', 'package.json', 'package-lock.json', 'CHANGELOG.md', 'resources/branding']) {
    fs.cpSync(path.join(root, name), at(`source/${name}`), { recursive: true });
  }
  await writeNotices(install);
  const candidate = { source: at('source'), install, tag: undefined as string | undefined };
  return {
    candidate,
    write: (name: string, content: string) => writeFiles(install.root, { [name]: content }),
    remove: (name: string) => fs.rmSync(at(name)),
    replace: (name: string, from: string | RegExp, to: string) =>
      fs.writeFileSync(at(name), fs.readFileSync(at(name), 'utf8').replace(from, to)),
    addPackage: (license?: string) =>
      writeFiles(at('runtime/omp/node_modules/a/node_modules/@b/new'), {
        'package.json': JSON.stringify({ name: '@b/new', version: '1.0.0', license }),
        '../../../package.json': JSON.stringify({ name: 'a', version: '1.0.0', license: '(GPL-2.0-only OR MIT)' }),
      }),
  };
}
type Copy = Awaited<ReturnType<typeof smallCopy>>;

test('the real build passes every check', async () => {
  expect(await verifyRelease({ source: root, install: dist })).toEqual(CLEAN);
});

test('the notices name what is bundled and what is staged, with its text, and no build tool', () => {
  const notices = fs.readFileSync(dist.notices, 'utf8');
  for (const name of ['phaser', 'execa', '@fontsource-variable/inter', '@oh-my-pi/pi-coding-agent', 'node-pty']) {
    expect(notices).toMatch(new RegExp(`^${name} \\S+ \\(.+\\), in `, 'm'));
  }
  for (const name of ['Code - OSS', 'nodejs', 'bun']) expect(notices).toMatch(new RegExp(`^${name} \\d\\S+$`, 'm'));
  expect(notices).toContain('Copyright (c) 2015 - present Microsoft Corporation');
  expect(notices).toContain(fs.readFileSync(path.join(root, 'node_modules/execa/license'), 'utf8').trim());
  expect(notices).not.toMatch(/^(vitest|oxlint) \S+ \(/m);
});

test('the copy that the other tests damage passes too', async () => {
  expect(await verifyRelease((await smallCopy()).candidate)).toEqual(CLEAN);
});

test.each<[keyof typeof CLEAN, string, (copy: Copy) => unknown]>([
  ['identity', 'nameLong is not "Gomi IDE"', (copy) => copy.replace(PRODUCT, '"Gomi IDE"', '"Other"')],
  ['identity', 'does not set win32x64AppId', (copy) => copy.replace('source/product.json', /.*win32x64AppId.*/, '')],
  ['identity', 'another product', (copy) => copy.write(`${PAGES}/product.js`, '')],
  ['identity', 'not gomi.gomi', (copy) => copy.replace(EXTENSION, '"publisher":"gomi"', '"publisher":"x"')],
  ['versions', 'release.json has the version 0.0.1', (copy) => copy.write('release.json', '{"version":"0.0.1"}')],
  ['versions', 'The tag is v99.0.0', (copy) => (copy.candidate.tag = 'v99.0.0')],
  ['versions', 'CHANGELOG.md has no heading', (copy) => copy.write('source/CHANGELOG.md', '## 0.0.1')],
  ['versions', 'Code - OSS is not', (copy) => copy.write('code-oss/package.json', '{"version":"1.0.0"}')],
  ['licences', '@b/new 1.0.0, in runtime/omp, has the licence AGPL', (copy) => copy.addPackage('AGPL-3.0-only')],
  ['licences', 'has the licence MIT AND SSPL-1.0', (copy) => copy.addPackage('MIT AND SSPL-1.0')],
  ['licences', 'has the licence UNKNOWN', (copy) => copy.addPackage()],
  ['notices', 'do not list @b/new 1.0.0', (copy) => copy.addPackage('MIT')],
  ['notices', 'no licence text for phaser', (copy) => copy.replace('THIRD-PARTY-NOTICES.txt', /^phaser \S+$/gm, '')],
  ['notices', 'ThirdPartyNotices.txt is missing', (copy) => copy.remove('code-oss/ThirdPartyNotices.txt')],
  ['notices', 'THIRD-PARTY-NOTICES.txt', (copy) => copy.remove('THIRD-PARTY-NOTICES.txt')],
  ['branding', 'greeting names upstream', (copy) => copy.replace(PRODUCT, '{', '{"greeting":"Code - OSS",')],
  ['branding', 'says "code-server"', (copy) => copy.write('code-oss/out/nls.messages.js', 'About code-server')],
  ['branding', "code-icon.svg is not Gomi's", (copy) => copy.write('code-oss/out/media/code-icon.svg', '<svg/>')],
  ['endpoints', 'voice names voice.test', (copy) => copy.replace(PRODUCT, '{', '{"voice":"wss://voice.test/a",')],
  [
    'endpoints',
    'names open-vsx.org.test',
    (copy) => copy.write('source/src/a.ts', "fetch('https://open-vsx.org.test')"),
  ],
  ['endpoints', 'telemetry on', (copy) => copy.replace(PRODUCT, '"enableTelemetry": false', '"enableTelemetry": true')],
  ['endpoints', 'json.schemaDownload.enable', (copy) => copy.replace(PRODUCT, /.*json.schemaDownload.*/, '')],
  ['endpoints', 'checkAutomatically', (copy) => copy.replace(EXTENSION, /(checkAutomatically".*?)false/, '$1true')],
  ['endpoints', 'is not https', (copy) => copy.write('release.json', '{"version":"1","feed":"http://feed.test"}')],
])('%s fails with: %s', async (check, message, damage) => {
  const copy = await smallCopy();
  damage(copy);
  expect((await verifyRelease(copy.candidate))[check]).toContainEqual(expect.stringContaining(message));
});
