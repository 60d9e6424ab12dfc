import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { openChanges } from '../../src/engine/changes/changes.ts';
import { sizeOf } from '../../src/engine/files/disk.ts';
import { pruneStorage, treesToKeep } from '../../src/engine/review/storage.ts';
import { git, readFiles, tempDir, tempRepository, type Files } from '../support/files.ts';
import { diskState, openReviewed, sh } from '../support/review.ts';

async function setUp(files: Files) {
  const workspace = tempRepository(files);
  const engine = await openReviewed(workspace);
  return { workspace, ...engine, tree: await engine.changes.snapshot([]) };
}

describe('private copies', () => {
  test('a reused copy holds nothing of its last user, and its git works', async () => {
    const { changes, tree } = await setUp({ a: 'a\n', 'src/b': 'b\n', 'src/c': 'c\n', '.gitignore': 'out\n' });
    const first = await changes.openCopy(tree);
    const fresh = diskState(first.dir);
    sh(
      first.dir,
      `touch -r a .time; echo x > a; touch -r .time a; mkdir -p out/ro empty; echo > out/ro/f; chmod 0 out/ro; chmod 600 src/c
      git add -A . 2>/dev/null || true; git commit -qm mine; git config core.fsmonitor 'touch /nowhere'; mkdir .git/hooks; echo > .git/hooks/pre-commit
      chmod -R u+w .git; for p in .git/objects/pack/*.pack; do echo junk > $p; done; chmod 500 src`,
    );
    await first.release();
    const second = await changes.openCopy(tree);
    expect(second.dir).toBe(first.dir);
    expect(diskState(second.dir)).toEqual(fresh);
    expect(fs.existsSync(`${second.dir}/.git/hooks`)).toBe(false);
    expect(
      sh(second.dir, 'git fsck --no-dangling; git log --oneline | wc -l; git status -s; echo 2 >> a; git diff --stat'),
    ).toMatch(/^1\n a \| 1 \+/);
    await expect(first.collect()).rejects.toThrow('given back');
  });

  test('a reset keeps the folder and its mount points, and collects from the new tree', async () => {
    const { changes, tree } = await setUp({ a: 'a\n', 'web/b': 'b\n' });
    const copy = await changes.openCopy(tree);
    sh(copy.dir, 'mkdir web/node_modules; rm web/b; echo 2 >> a');
    const left = await copy.collect();
    const inodes = () => ['', 'web', 'web/node_modules'].map((name) => fs.statSync(`${copy.dir}/${name}`).ino);
    const [before, state] = [inodes(), diskState(copy.dir)];
    sh(copy.dir, 'echo 3 >> a; echo > junk');
    await copy.reset(left.tree, { spare: ['web/node_modules'] });
    expect([inodes(), diskState(copy.dir), git(copy.dir, 'status', '-s')]).toEqual([before, state, '']);
    expect(await copy.collect()).toEqual({ tree: left.tree, leftOut: [], warnings: [] });
    sh(copy.dir, 'echo 4 >> a; echo > web/junk');
    await copy.collect({ last: true });
    await copy.reset(left.tree, { spare: ['web/node_modules'] });
    expect(diskState(copy.dir)).toEqual(state);
    await expect(copy.reset(tree, { spare: ['web'] })).rejects.toThrow('must stay an empty folder');
    await expect(copy.collect()).rejects.toThrow('could not be reset');
    await copy.release();
    expect(fs.existsSync(copy.dir)).toBe(false);
  });

  test('links out of a copy are neither read through nor cleaned through', async () => {
    const { changes, tree } = await setUp({ 'src/marker': 'mine\n' });
    const scratch = tempDir({ marker: 'outside\n', 'objects/x': '' });
    const copy = await changes.openCopy(tree);
    sh(
      copy.dir,
      `rm -rf src .git; for name in src .git link; do ln -s ${scratch} $name; done; ln -s ${scratch}/marker .gitignore`,
    );
    const left = await copy.collect();
    expect([...(await changes.entries(left.tree))].map(([name, { mode }]) => `${mode} ${name}`)).toEqual([
      '120000 .gitignore',
      '120000 link',
      '120000 src',
    ]);
    await copy.release();
    const next = await changes.openCopy(tree);
    expect(diskState(next.dir)).toEqual({ 'src/': '755', 'src/marker': '644 mine\n' });
    await changes.prune([]);
    expect(readFiles(scratch)).toEqual({ marker: 'outside\n', 'objects/x': '' });
  });

  test('what is left out is listed, a folder once, and a tool’s cache not at all', async () => {
    const { propose } = await setUp({ '.gitignore': 'dist\n*.log\n__pycache__\n', kept: 'x\n' });
    const { proposal } =
      await propose(`echo K=1 > .env; echo K= > .env.example; mkdir -p dist/a .venv/bin node_modules/p sub
      echo > dist/a/1; echo > dist/2; echo > node_modules/p/i; echo > x.log; rm kept; mkfifo kept; truncate -s 2G big
      mkdir __pycache__; echo > __pycache__/a.pyc; cd sub; git init -q; echo > f`);
    expect(proposal.files.map(({ path }) => path)).toEqual(['.env.example', 'sub/f']);
    expect(proposal.leftOut.map(({ path, reason }) => `${path} ${reason}`)).toEqual([
      '.env secret',
      'big too-large',
      'dist ignored',
      'kept unsupported',
      'node_modules ignored',
      'x.log ignored',
    ]);
  });

  test('an agent’s new ignore rule hides no file that was there', async () => {
    const { propose } = await setUp({ 'src/a': 'a\n', 'src/b': 'b\n' });
    const run = await propose('echo src > .gitignore; echo 2 >> src/a');
    expect(run.proposal.files.map(({ path, change }) => `${change} ${path}`)).toEqual([
      'added .gitignore',
      'modified src/a',
    ]);
  });

  test('listed secrets are copied, never proposed, and gone when the copy is given back', async () => {
    const { workspace, changes, tree } = await setUp({
      '.gitignore': 'local\n',
      '.env': 'A=1\n',
      'api/.env.test': 'B=1\n',
      'local/c.json': '{}',
    });
    const plain = await changes.openCopy(tree);
    expect(Object.keys(diskState(plain.dir))).toEqual(['.gitignore']);
    const copy = await changes.openCopy(tree, { copyFiles: ['./.env', '*/.env.*', 'local/', 'missing'] });
    expect(diskState(copy.dir)).toEqual(diskState(workspace));
    expect(await copy.collect()).toEqual({ tree, leftOut: [], warnings: [] });
    sh(copy.dir, 'echo A=2 > .env; rm .gitignore');
    const left = await copy.collect();
    expect([...(await changes.entries(left.tree)).keys()]).toEqual([]);
    expect(left.leftOut).toEqual([{ path: '.env', reason: 'secret' }]);
    await copy.release();
    expect(diskState(copy.dir)).toEqual({});
    await expect(changes.openCopy(tree, { copyFiles: ['../x'] })).rejects.toThrow('not a path inside');
  });

  test('an LFS pointer never replaces the real file', async () => {
    const { propose } = await setUp({ 'a.bin': 'real\0' });
    const { proposal } = await propose(
      "printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:0\\nsize 5\\n' > a.bin",
    );
    expect(proposal.files).toEqual([]);
    expect(proposal.warnings[0]?.message).toContain('Git LFS pointer');
  });
});

describe('storage', () => {
  test('twenty interrupted tasks are reclaimed after a restart; the undecided and the undoable are not', async () => {
    const { workspace, home, stateDir, changes, tree, propose, close } = await setUp({ a: 'a\n' });
    const applied = await propose('echo applied >> a');
    await applied.apply();
    const undecided = await propose('echo open > b');
    for (let i = 0; i < 20; i++) {
      const copy = await changes.openCopy(tree);
      sh(copy.dir, 'head -c 300000 /dev/urandom > junk');
      await copy.collect();
    }
    sh(stateDir, 'head -c 2000000 /dev/urandom > store.git/objects/pack/tmp_pack_x');
    expect(await sizeOf(stateDir)).toBeGreaterThan(14e6);
    close();

    const next = await openReviewed(workspace, home);
    await next.changes.prune(treesToKeep(next.log.state(), Date.now()));
    expect(await sizeOf(stateDir)).toBeLessThan(2e6);
    expect(await next.call('proposal.undo', { runId: applied.runId })).toMatchObject({ status: 'undone' });
    await next.changes.prune(treesToKeep(next.log.state(), Date.now() + 400 * 86_400_000));
    expect(await next.call('proposal.apply', undecided.now())).toMatchObject({ status: 'applied' });
    expect(diskState(workspace)).toEqual({ a: '644 a\n', b: '644 open\n' });
    git(`${stateDir}/store.git`, 'fsck');
  });

  test('undo lasts 30 days, and then its trees go', async () => {
    const { changes, log, propose } = await setUp({ a: 'a\n' });
    const run = await propose('echo b > a');
    await run.apply();
    const { before } = run.state().receipt!;
    const day = 86_400_000;
    expect(treesToKeep(log.state(), Date.now() + 29 * day)).toContain(before);
    using _clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 31 * day);
    await expect(run.undo()).rejects.toThrow('more than 30 days ago');
    expect(treesToKeep(log.state(), Date.now())).toEqual([]);
    await expect(changes.read('1'.repeat(40), 'a')).rejects.toThrow('does not have those files');
  });

  test('a workspace unused for 30 days loses its copies and decided runs, but no open proposal', async () => {
    const { workspace, home, stateDir, propose, close } = await setUp({ a: 'a\n' });
    const applied = await propose('head -c 3000000 /dev/urandom > big');
    await applied.apply();
    await applied.undo();
    const undecided = await propose('echo open > b');
    const other = { ...(await openReviewed(tempDir())), stateDir: `${home}/other` };
    await pruneStorage(other);
    using _clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 31 * 86_400_000);
    await pruneStorage(other);
    expect(fs.existsSync(`${stateDir}/copies`), 'neither when recent, nor while its engine runs').toBe(true);
    close();
    await pruneStorage(other);
    expect([fs.existsSync(`${stateDir}/copies`), (await sizeOf(stateDir)) < 1e6]).toEqual([false, true]);
    await (await openReviewed(workspace, home)).call('proposal.apply', undecided.now());
    expect(diskState(workspace)).toEqual({ a: '644 a\n', b: '644 open\n' });
  });

  test('pruning during other work takes nothing from it, and the pool stays bounded', async () => {
    const [workspace, home] = [tempDir({ a: 'a\n' }), tempDir()];
    const changes = await openChanges({ workspace, home, stateDir: home });
    const trees = await Promise.all(
      Array.from({ length: 10 }, async (_, i) => {
        const copy = await changes.openCopy(await changes.snapshot([]));
        fs.writeFileSync(`${copy.dir}/a`, `${i}\n`);
        const [, left] = await Promise.all([i % 3 || changes.prune([]), copy.collect(), i % 4 || changes.prune([])]);
        await copy.release();
        return left.tree;
      }),
    );
    await changes.prune([]);
    for (const [i, tree] of trees.entries()) expect(String(await changes.read(tree, 'a'))).toBe(`${i}\n`);
    expect(fs.readdirSync(`${home}/copies`).length).toBeLessThanOrEqual(6);
  });
});
