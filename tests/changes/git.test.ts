// Where Gomi must agree with git itself.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { removeAll } from '../../src/engine/files/disk.ts';
import { runGit } from '../../src/engine/files/git.ts';
import { git, tempDir, tempRepository } from '../support/files.ts';
import { diskState, numbered, openReviewed, sh } from '../support/review.ts';

test('in a subfolder of a repository, git apply takes the patch, renames included', async () => {
  const workspace = `${tempRepository({ 'apps/wéb/a': 'a\n', 'apps/wéb/old': numbered(20) })}/apps/wéb`;
  const { propose, call } = await openReviewed(workspace);
  const { runId } = await propose('echo b > a; mv old new');
  const { base64 } = await call('proposal.patch', { runId });
  execFileSync('git', ['apply'], { cwd: workspace, input: Buffer.from(base64, 'base64') });
  expect(diskState(workspace)).toEqual({ a: '644 b\n', new: `644 ${numbered(20)}` });
});

test("a relative core.excludesFile starts from the repository's top", async () => {
  const top = tempRepository({ rules: 'private\n', 'sub/a': '' });
  git(top, 'config', 'core.excludesFile', 'rules');
  sh(top, 'touch sub/private');
  expect(git(`${top}/sub`, 'status', '--short')).toBe('');
  expect(await (await openReviewed(`${top}/sub`)).changes.files()).toEqual(['a']);
});

test("settings that git gets through variables hold for the user's repository, and not for the store", async () => {
  const workspace = tempRepository({ rules: 'private\n' });
  sh(workspace, 'touch private; ln -s rules link');
  onTestFinished(() => void vi.unstubAllEnvs());
  const settings = { COUNT: '2', KEY_0: 'core.excludesFile', VALUE_0: 'rules', KEY_1: 'core.symlinks', VALUE_1: 'no' };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(`GIT_CONFIG_${name}`, value);
  const { changes } = await openReviewed(workspace);
  const copy = await changes.openCopy(await changes.snapshot([]));
  expect(diskState(copy.dir)).toEqual({ rules: '644 private\n', link: '-> rules' });
});

test.each([
  ['core.ignoreCase', 'git config core.ignoreCase true; echo PRIVATE > sub/.gitignore; touch sub/private'],
  ['a lone "!"', `printf 'private/\\n!\\n' > sub/.gitignore; mkdir sub/private; touch sub/private/b`],
  ['a name that is not UTF-8', `printf 'priv\\351\\n' > .git/info/exclude; touch "$(cat .git/info/exclude)"`],
])('what git ignores stays out, with %s', async (_, script) => {
  const workspace = tempRepository({ 'sub/.gitignore': '' });
  sh(workspace, script);
  expect(git(workspace, 'ls-files', '--others', '--exclude-standard')).toBe('');
  expect(await (await openReviewed(workspace)).changes.files()).toEqual(['sub/.gitignore']);
});

test('git reaches no remote, even where the repository allows its protocol by name', async () => {
  const [cwd, remote] = [tempRepository({}), tempRepository({})];
  git(cwd, 'config', 'protocol.file.allow', 'always');
  await expect(runGit(['-c', 'a.b=c', 'ls-remote', remote], { cwd })).rejects.toThrow(
    /^git ls-remote failed .* 'file' not allowed/,
  );
});

test('an ignore file past the limit stops the run, instead of letting through what it names', async () => {
  const workspace = tempDir({ 'sub/.gitignore': 'private\n', 'sub/private': '' });
  fs.truncateSync(`${workspace}/sub/.gitignore`, 2 ** 30);
  await expect((await openReviewed(workspace)).changes.snapshot([])).rejects.toThrow(
    'sub/.gitignore is larger than 1 MiB',
  );
});

test('a file too large for a patch is named, and can still be applied', async () => {
  const { propose, call } = await openReviewed(tempDir());
  const run = await propose('truncate -s 129M big');
  await expect(call('proposal.patch', { runId: run.runId })).rejects.toThrow('big is larger than 128 MiB');
  expect(await call('proposal.apply', { ...run.now(), dryRun: true })).toMatchObject({ files: [{ path: 'big' }] });
});

test('a file of too many lines is kept or dropped whole, and conflicts if both sides changed it', async () => {
  const workspace = tempDir({ many: '\n'.repeat(600_000) });
  const { propose, call } = await openReviewed(workspace);
  const run = await propose('echo theirs >> many');
  expect(await call('proposal.hunks', { ...run.now(), path: 'many' })).toEqual([]);
  expect(run.state().proposal!.files).toMatchObject([{ path: 'many', change: 'modified', binary: true }]);
  const { base64 } = await call('proposal.patch', { runId: run.runId });
  execFileSync('git', ['apply', '--check'], { cwd: workspace, input: Buffer.from(base64, 'base64') });
  sh(workspace, 'sed -i 1s/^/ours/ many');
  expect(await run.apply()).toMatchObject({ conflicts: [{ path: 'many', mergeable: false }] });
});

test('a file past the limits of text is renamed only if it is the same, beside ordinary renames', async () => {
  const workspace = tempDir({ small: numbered(20) });
  sh(workspace, 'truncate -s 17M same; truncate -s 18M grown');
  const run = await (
    await openReviewed(workspace)
  ).propose('mv same moved; mv grown other; echo >> other; mv small text; echo >> text; mkdir grown; touch grown/in');
  expect(run.state().proposal!.files.map(({ path, change }) => `${change} ${path}`)).toEqual([
    'deleted grown',
    'added grown/in',
    'renamed moved',
    'added other',
    'renamed text',
  ]);
  expect(await run.apply()).toMatchObject({ status: 'applied' });
  expect(fs.readdirSync(workspace)).toEqual(['grown', 'moved', 'other', 'text']);
});

test('folders nested deeper than a path may be long are removed', async () => {
  const dir = tempDir();
  sh(dir, `mkdir -p ${'deep/'.repeat(1000)}`);
  await removeAll(dir, 'deep');
  expect(fs.readdirSync(dir)).toEqual([]);
});
