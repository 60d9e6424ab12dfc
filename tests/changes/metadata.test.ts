import fs from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { pruneStorage } from '../../src/engine/review/storage.ts';
import { tempDir } from '../support/files.ts';
import { diskState, numbered, openReviewed, sh } from '../support/review.ts';

const onLinux = process.platform === 'linux';
const xattr = onLinux && createRequire(import.meta.url)('@napi-rs/xattr');

/** The kernel's form of an ACL that lets user 1234 read and write, and the file's own group do nothing. */
const ACL = Buffer.from(
  '02000000 01000600ffffffff 02000600d2040000 04000000ffffffff 10000600ffffffff 20000000ffffffff'.replaceAll(' ', ''),
  'hex',
);

async function setUp(files: Record<string, string>) {
  const workspace = tempDir(files);
  const attributes = (file: string) =>
    Object.fromEntries(
      xattr
        .listAttributesSync(`${workspace}/${file}`)
        .map((name) => [name, xattr.getAttributeSync(`${workspace}/${file}`, name).toString('hex')]),
    );
  return {
    workspace,
    attributes,
    set: (file: string, name: string, value: string | Buffer) =>
      xattr.setAttributeSync(`${workspace}/${file}`, name, value),
    inode: (file: string) => fs.statSync(file.startsWith('/') ? file : `${workspace}/${file}`).ino,
    ...(await openReviewed(workspace)),
  };
}

describe.runIf(onLinux)('extended attributes', () => {
  test('follow a file through an edit, a rename and a removal, and no file gains its folder’s ACL', async () => {
    const names = ['edited', 'moved', 'gone/file', 'gone', 'shared/private'];
    const it = await setUp({ edited: '1\n', moved: numbered(9), 'gone/file': 'x\n', 'shared/private': 'p\n' });
    for (const name of names.slice(0, 3)) it.set(name, 'system.posix_acl_access', ACL);
    for (const name of names.slice(0, 4)) it.set(name, 'user.tag', Buffer.from(`\0${name}`));
    it.set('edited', 'user.empty', '');
    for (const name of ['gone', 'shared']) it.set(name, 'system.posix_acl_default', ACL);
    const before = [names.map(it.attributes), diskState(it.workspace)] as const;

    const run = await it.propose('echo 2 | tee -a edited moved shared/private; mv moved renamed; rm -r gone');
    await run.apply();
    expect(['edited', 'renamed', 'shared/private'].map(it.attributes)).toEqual([before[0][0], before[0][1], {}]);
    await pruneStorage(it);
    await run.undo();
    expect([names.map(it.attributes), diskState(it.workspace)]).toEqual(before);
    expect(fs.readdirSync(`${it.stateDir}/undo`)).toEqual([]);
  });

  test('one that cannot be handed on stops the apply, by name', async () => {
    const it = await setUp({ a: 'a\n', b: 'b\n' });
    it.set('b', 'user.tag', 'x');
    const run = await it.propose('echo 2 | tee -a a b');
    const before = diskState(it.workspace);
    using _spy = vi.spyOn(xattr, 'setAttributeSync').mockImplementation(() => {
      throw new Error('Operation not permitted (os error 1)');
    });
    await expect(run.apply()).rejects.toThrow('Nothing was written. b would lose its extended attribute user.tag');
    expect(diskState(it.workspace)).toEqual(before);
  });
});

describe('hard links', () => {
  test('last where all names keep the same bytes; the review names the rest, and undo joins them again', async () => {
    const it = await setUp({ edited: '1\n', twin: 't\n', moved: numbered(9), gone: 'g\n' });
    const backup = tempDir();
    sh(it.workspace, `ln twin twin2; ln edited moved gone ${backup}`);
    const [before, saved] = [diskState(it.workspace), diskState(backup)];
    const run = await it.propose('echo 2 | tee -a edited twin twin2; mv moved renamed; rm gone');
    expect(run.proposal.warnings).toEqual([
      { path: 'edited', message: expect.stringMatching(/^edited has hard links/) },
    ]);

    await run.apply();
    expect(diskState(it.workspace)).toMatchObject({ edited: '644 1\n2\n', twin: '644 t\n2\n' });
    expect(diskState(backup)).toEqual(saved);
    expect(['twin', 'renamed'].map(it.inode)).toEqual(['twin2', `${backup}/moved`].map(it.inode));

    await run.undo();
    expect(diskState(it.workspace)).toEqual(before);
    expect(['twin', 'edited', 'moved', 'gone'].map(it.inode)).toEqual(
      ['twin2', `${backup}/edited`, `${backup}/moved`, `${backup}/gone`].map(it.inode),
    );
    expect(fs.statSync(`${backup}/edited`).nlink).toBe(2);
  });

  test('undo does not join a file to a name that has changed since, and what it needs goes after 30 days', async () => {
    const it = await setUp({ a: 'a\n', b: 'b\n' });
    const backup = tempDir();
    sh(it.workspace, `ln a b ${backup}`);
    const first = await it.propose('echo 2 >> a');
    await first.apply();
    sh(backup, 'echo later >> a');
    await first.undo();
    expect([diskState(it.workspace).a, diskState(backup).a]).toEqual(['644 a\n', '644 a\nlater\n']);

    await (await it.propose('rm b')).apply();
    expect(fs.statSync(`${backup}/b`).nlink).toBe(2);
    vi.setSystemTime(Date.now() + 31 * 86_400_000);
    onTestFinished(() => void vi.useRealTimers());
    await pruneStorage(it);
    expect(fs.statSync(`${backup}/b`).nlink).toBe(1);
  });
});

test('an apply into a buffer does not ask for the buffers again once it has edited them', async () => {
  const it = await setUp({ f: '1\n' });
  it.type('f', 'typed\n1\n');
  const run = await it.propose('echo 2 >> f');
  const asked = vi.spyOn(it.context.editor, 'buffers');
  await run.apply({ force: true });
  expect([it.typed('f'), asked.mock.calls.length]).toEqual(['typed\n1\n2\n', 1]);
});
