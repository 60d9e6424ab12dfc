import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openChanges } from '../../src/engine/changes/changes.ts';
import { sizeOf } from '../../src/engine/files/disk.ts';
import { git, readFiles, tempDir, tempRepository, writeFiles } from '../support/files.ts';
import { diskState, openReviewed, sh } from '../support/review.ts';

const open = (workspace: string, home = tempDir()) => openChanges({ workspace, home, stateDir: `${home}/state` });
const GIT = 'git -c user.name=T -c user.email=t@example.invalid -c protocol.file.allow=always';
const START = `${GIT} init -qb main; echo a > a; echo b > b; ${GIT} add .; ${GIT} commit -qm one`;

/** Each script runs in an empty folder. The workspace is `ws` if the script makes one. */
const SHAPES: [name: string, script: string, files: string[]][] = [
  [
    'no git',
    'echo a > a; echo "*.log" > .gitignore; echo x > x.log; mkdir -p node_modules/p; echo x > node_modules/p/i',
    ['.gitignore', 'a'],
  ],
  ['no commits', 'git init -q; echo a > a; echo b > b; git add b', ['a', 'b']],
  [
    'staged, unstaged, untracked and deleted files',
    `${START}; echo 2 >> a; git add a; echo 3 >> a; rm b; echo c > c`,
    ['a', 'c'],
  ],
  [
    'a tracked file that is ignored',
    `${START}; mkdir out; echo > out/kept; git add out; echo > out/junk; printf 'out\\nb\\n' > .gitignore`,
    ['.gitignore', 'a', 'b', 'out/kept'],
  ],
  [
    'excludes outside the work tree',
    `${START}; echo x > .git/info/exclude; echo y > .git/mine; git config core.excludesFile "$PWD/.git/mine"; echo > x; echo > y`,
    ['a', 'b'],
  ],
  [
    'a subfolder',
    `${START}; mkdir ws; printf '*.log\\n/ws/gen\\n' > .gitignore; cd ws; echo a > a; echo > x.log; echo > gen`,
    ['a'],
  ],
  ['a folder that an outer repository ignores', `${START}; echo '*' > .gitignore; mkdir ws; echo a > ws/a`, ['a']],
  ['a linked worktree', `mkdir main; cd main; ${START}; git worktree add -q ../ws; echo c > ../ws/c`, ['a', 'b', 'c']],
  [
    'a worktree whose main checkout has gone',
    `mkdir main; cd main; ${START}; git worktree add -q ../ws; cd ..; rm -rf main`,
    ['a', 'b'],
  ],
  [
    'a rebase in progress',
    `${START}; git checkout -qb side; echo s > b; ${GIT} commit -qam s; git checkout -q main; echo m > b; ${GIT} commit -qam m; ! ${GIT} rebase side`,
    ['a', 'b'],
  ],
  [
    'a nested repository',
    `${START}; mkdir in; cd in; ${START}; printf 'b\\nx\\n' > .gitignore; echo > x`,
    ['a', 'b', 'in/.gitignore', 'in/a', 'in/b'],
  ],
  [
    'a submodule',
    `mkdir lib ws; cd lib; ${START}; cd ../ws; ${START}; ${GIT} submodule add -q ../lib lib; echo > lib/new`,
    ['.gitmodules', 'a', 'b', 'lib/a', 'lib/b', 'lib/new'],
  ],
  [
    'a sparse checkout',
    `${START}; mkdir in out; echo > in/i; echo > out/o; git add .; ${GIT} commit -qm two; git sparse-checkout set --sparse-index in`,
    ['a', 'b', 'in/i'],
  ],
  ['a shallow clone', `mkdir up; cd up; ${START}; cd ..; git clone -q --depth 1 "file://$PWD/up" ws`, ['a', 'b']],
  ['a SHA-256 repository', START.replace('init', 'init --object-format=sha256'), ['a', 'b']],
  [
    'files that git is told not to look at',
    `${START}; git update-index --assume-unchanged a; git update-index --skip-worktree b; echo 2 >> a; echo 2 >> b`,
    ['a', 'b'],
  ],
  [
    'attributes that convert',
    `${START}; echo '* text eol=crlf ident' > .gitattributes; git config core.autocrlf true; printf '$Id$\\r\\nx\\n' > b`,
    ['.gitattributes', 'a', 'b'],
  ],
  [
    'LFS without git-lfs',
    `${START}; echo 'b filter=lfs -text' > .gitattributes; git config filter.lfs.process 'no-such-git-lfs filter-process'; git config filter.lfs.required true`,
    ['.gitattributes', 'a', 'b'],
  ],
  [
    'a tracked folder that has become a link',
    `${START}; mkdir d; echo > d/f; git add d; mv d .git/moved; ln -s .git/moved d`,
    ['a', 'b', 'd'],
  ],
];

describe('any workspace', () => {
  test.each(SHAPES)(
    '%s: copied exactly, applied and undone, with every .git untouched',
    async (_name, script, files) => {
      const top = tempDir();
      sh(top, script);
      const workspace = fs.existsSync(`${top}/ws`) ? `${top}/ws` : top;
      const [before, original] = [readFiles(top), diskState(workspace)];
      const { changes, propose } = await openReviewed(workspace);
      expect(await changes.files()).toEqual(files);

      const run = await propose((dir) => {
        const copied = Object.entries(diskState(dir)).filter(([name]) => !name.endsWith('/'));
        expect(Object.fromEntries(copied)).toEqual(Object.fromEntries(files.map((name) => [name, original[name]])));
        expect(git(dir, 'status', '--porcelain')).toBe('');
        sh(dir, 'echo agent >> a');
      });
      expect(readFiles(top)).toEqual(before);
      expect(await run.apply()).toMatchObject({ status: 'applied' });
      const a = path.relative(top, `${workspace}/a`);
      expect(readFiles(top)).toEqual({ ...before, [a]: `${before[a]}agent\n` });
      await run.undo();
      expect(readFiles(top)).toEqual(before);
    },
  );

  test('no program from the repository’s configuration runs, and its index is not refreshed', async () => {
    const workspace = tempRepository({ a: 'a\n', '.gitattributes': '* filter=spy diff=spy merge=spy\n' });
    const spy = `${tempDir()}/spy`;
    fs.writeFileSync(spy, `#!/bin/sh\necho > ${spy}.ran\ncat\n`, { mode: 0o755 });
    for (const key of ['core.fsmonitor', 'filter.spy.clean', 'filter.spy.smudge', 'diff.spy.textconv', 'core.pager'])
      git(workspace, 'config', key, spy);
    fs.copyFileSync(spy, `${workspace}/.git/hooks/post-index-change`);
    fs.utimesSync(`${workspace}/a`, 1, 1);
    const before = readFiles(`${workspace}/.git`);
    const { propose } = await openReviewed(workspace);
    await (await propose('echo b >> a')).apply();
    expect(fs.existsSync(`${spy}.ran`)).toBe(false);
    expect(readFiles(`${workspace}/.git`)).toEqual(before);
  });

  test.runIf(spawnSync('git', ['lfs', 'version']).status === 0)(
    'with git-lfs, agents see and change the real files',
    async () => {
      const workspace = tempRepository({});
      sh(
        workspace,
        `git lfs install --local; git lfs track '*.bin'; printf 'real\\0' > a.bin; git add .; ${GIT} commit -qm lfs`,
      );
      const { propose } = await openReviewed(workspace);
      await (await propose('printf more >> a.bin')).apply();
      expect(readFiles(workspace)['a.bin']).toBe('real\0more');
    },
  );

  test('ignore rules mean what they mean to git', async () => {
    const names = [
      'x.log',
      'keep.log',
      'build/o',
      'doc/a.txt',
      'doc/deep/a.txt',
      'top',
      '#hash',
      '!bang',
      'sp ace',
      'A.TMP',
      'f1',
      'fx',
    ];
    const workspace = tempDir(
      Object.fromEntries(['', 'sub/', 'sub/in/', 'we[i]rd*/'].flatMap((dir) => names.map((name) => [dir + name, '']))),
    );
    const rules = '\ufeff*.log\r\n!keep.log\n/top\ndoc/*.txt\n\\#hash\n\\!bang\nsp ace  \n# comment\n*.tmp\nf[0-9]\n';
    writeFiles(workspace, {
      '.gitignore': 'build/\nsub/in/f?\n',
      'sub/.gitignore': `${rules}!build/\n`,
      'we[i]rd*/.gitignore': `${rules}**/deep\n`,
    });
    const listed = await (await open(workspace)).files();
    git(workspace, 'init');
    expect(listed).toEqual(
      git(workspace, 'ls-files', '-z', '--others', '--exclude-standard').split('\0').slice(0, -1).sort(),
    );
  });

  test('secrets, dependencies, pipes and Gomi’s own folder stay out', async () => {
    const workspace = tempRepository({ '.env': 'KEY=1', '.env.example': 'KEY=', '.gitignore': 'dist\n' });
    writeFiles(workspace, {
      'dist/a/b': '',
      'web/node_modules/p/i.js': '',
      'env/pyvenv.cfg': '',
      'cache/.gitignore': '*',
      'home/key': '',
    });
    sh(workspace, 'mkfifo pipe');
    const changes = await open(workspace, `${workspace}/home`);
    expect([...(await changes.entries(await changes.snapshot([]))).keys()]).toEqual(['.env.example', '.gitignore']);
    expect((await changes.ignoredFolders()).sort()).toEqual(['cache', 'dist', 'env', 'web/node_modules']);
  });

  test('unsaved buffers count, but not those of secret, ignored or outside files', async () => {
    const workspace = tempDir({ a: 'disk', b: 'disk', '.env': '', '.gitignore': '*.log' });
    fs.symlinkSync('b', `${workspace}/link`);
    const changes = await open(workspace);
    const paths = ['a', 'link', 'never-saved', '.env', 'x.log', '../out', '.git/config'];
    const tree = await changes.snapshot(paths.map((file) => ({ path: file, base64: btoa('typed'), version: 1 })));
    expect([...(await changes.entries(tree)).keys()]).toEqual(['.gitignore', 'a', 'b', 'link', 'never-saved']);
    for (const file of ['a', 'b', 'never-saved']) expect(String(await changes.read(tree, file))).toBe('typed');
  });

  test('a rewrite with the same size and time is seen, by snapshots taken at once and after a restart', async () => {
    const [workspace, home] = [tempDir({ a: '0' }), tempDir()];
    let changes = await open(workspace, home);
    for (let i = 1; i < 8; i++) {
      fs.writeFileSync(`${workspace}/a`, String(i));
      fs.utimesSync(`${workspace}/a`, 1, 1);
      if (i % 3 === 0) changes = await open(workspace, home);
      const trees = await Promise.all([changes.snapshot([]), changes.snapshot([])]);
      for (const tree of trees) expect(String(await changes.read(tree, 'a'))).toBe(String(i));
    }
  });
});

describe('limits', () => {
  test('a file or a total past the limit is refused by name, before anything is read', async () => {
    const [workspace, home] = [tempDir(), tempDir()];
    const changes = await open(workspace, home);
    sh(workspace, 'truncate -s 3G video.mov');
    await expect(changes.snapshot([])).rejects.toThrow(/up to 1 GiB.*video\.mov \(3 GiB\)/);
    sh(workspace, 'rm video.mov; for i in 1 2 3 4 5 6 7 8 9; do truncate -s 1000M part$i; done');
    await expect(changes.snapshot([])).rejects.toThrow(/limit is 8 GiB.*part1 \(1000 MiB\)/);
    expect(await sizeOf(home)).toBeLessThan(1e6);
  });

  test('memory does not grow with the size of a file', () => {
    const peak = (size: string) => {
      const [workspace, home] = [tempDir(), tempDir()];
      sh(workspace, `truncate -s ${size} big`);
      const script = `const { openChanges } = await import(${JSON.stringify(import.meta.resolve('../../src/engine/changes/changes.ts'))});
        await (await openChanges(${JSON.stringify({ workspace, home, stateDir: home })})).snapshot([]);
        console.log(process.resourceUsage().maxRSS / 1024);`;
      return Number(spawnSync(process.execPath, ['-e', script], { encoding: 'utf8' }).stdout);
    };
    const small = peak('1M');
    expect(small).toBeGreaterThan(0);
    expect(peak('400M') - small).toBeLessThan(150);
  });
});
