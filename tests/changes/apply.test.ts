import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { git, readFiles, tempDir, tempRepository, writeFiles, type Files } from '../support/files.ts';
import { diskState, numbered, openReviewed, sh } from '../support/review.ts';

async function setUp(files: Files) {
  const workspace = tempRepository(files);
  const text = (file: string) => fs.readFileSync(`${workspace}/${file}`, 'latin1');
  return { workspace, text, ...(await openReviewed(workspace)) };
}

const NAMES = [
  'new\nline',
  '-rf',
  ':(top)x',
  '*',
  'a "quoted" \\ name',
  ' space ',
  'tab\there',
  'é 日本 😀',
  '__proto__',
  ':100644 x',
];

describe('exact bytes', () => {
  test('every kind of change comes through apply, a patch and undo', async () => {
    const { workspace, propose, call } = await setUp({
      ...Object.fromEntries(NAMES.map((name) => [`names/${name}`, `${name}\n`])),
      'Readme.md': numbered(20),
      'run.sh': 'echo 1\n',
      private: 'one\n',
      'moved-private': numbered(7),
      'gone/deep/private': 'gone\n',
      'to-folder': 'file\n',
      'to-file/deep/x': 'x\n',
      'to-link': 'plain\n',
      'image.png': Buffer.from([0, 255, 13, 10, 1]),
      plain: 'p\n',
    });
    sh(
      workspace,
      `chmod 755 run.sh; chmod 600 private moved-private gone/deep/private; chmod 700 gone; ln -s private link; ln -s to-file folder-link
      mkdir empty; echo old > "$(printf 'caf\\351')"`,
    );
    const before = diskState(workspace);
    const patched = tempDir();
    sh(workspace, `cp -a . ${patched}`);
    let wanted: Record<string, string> = {};
    const run = await propose((dir) => {
      for (const name of NAMES) fs.appendFileSync(`${dir}/names/${name}`, 'more\n');
      sh(
        dir,
        `mv Readme.md README.md; echo end >> README.md; echo 'echo 2' >> run.sh; echo two >> private; mv moved-private renamed; rm -r gone
        rm to-folder; mkdir to-folder; echo in > to-folder/in; rm -r to-file; echo now > to-file; ln -sfn plain to-link; ln -sfn run.sh link
        rm folder-link; mkdir folder-link; echo y > folder-link/deep; printf '\\0\\1' >> image.png; chmod +x plain; mkdir empty; : > empty/nothing
        echo new >> "$(printf 'caf\\351')"; mkdir "$(printf '\\377')"; echo z > "$(printf '\\377/é')"`,
      );
      wanted = diskState(dir);
    });
    expect(run.proposal.files).toContainEqual({
      path: 'README.md',
      from: 'Readme.md',
      change: 'renamed',
      added: 1,
      removed: 0,
      binary: false,
    });
    expect(run.proposal.files).toContainEqual(
      expect.objectContaining({ path: 'plain', mode: { from: '100644', to: '100755' } }),
    );

    expect(await run.apply({ dryRun: true })).toMatchObject({ status: 'dry-run', files: run.proposal.files });
    expect(diskState(workspace)).toEqual(before);
    expect(await run.apply()).toMatchObject({ status: 'applied' });
    expect(diskState(workspace)).toEqual({ ...wanted, private: '600 one\ntwo\n', renamed: `600 ${numbered(7)}` });
    expect(await run.undo()).toMatchObject({ status: 'undone' });
    expect(diskState(workspace)).toEqual(before);

    for (const path of ['names/:(top)x', 'names/*', 'caf\udce9']) {
      const { base64 } = await call('proposal.patch', JSON.parse(JSON.stringify({ runId: run.runId, path })));
      expect(atob(base64).match(/^diff --git/gm)).toHaveLength(1);
    }
    const patch = `${tempDir()}/p`;
    fs.writeFileSync(patch, (await call('proposal.patch', { runId: run.runId })).base64, 'base64');
    git(patched, 'apply', patch);
    expect(diskState(patched)).toEqual(wanted);
  });

  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
  test.each([
    ['CRLF', (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'))],
    ['Latin-1 with no final newline', (text: string) => Buffer.from(`caf\xe9\n${text}\xfc`, 'latin1')],
    ['UTF-8 with a mark', (text: string) => Buffer.from(`\ufeffé\n${text}`)],
    ['UTF-16', (text: string) => utf16(`\u0a0a\u010a\n${text}`)],
    ['big-endian UTF-16', (text: string) => utf16(`\u0a0a\u010a\n${text}`).swap16()],
  ])('%s: edits to neighbouring lines merge, and undo keeps the user’s', async (_name, encode) => {
    const { workspace, propose } = await setUp({ f: encode('1\n2\n3\n') });
    const run = await propose((dir) => writeFiles(dir, { f: encode('1\nagent\n3\n') }));
    expect(run.proposal.warnings).toEqual([]);
    writeFiles(workspace, { f: encode('1\n2\nuser\n') });
    await run.apply();
    expect(fs.readFileSync(`${workspace}/f`)).toEqual(encode('1\nagent\nuser\n'));
    await run.undo();
    expect(fs.readFileSync(`${workspace}/f`)).toEqual(encode('1\n2\nuser\n'));
  });
});

describe('the user’s work', () => {
  test('uncommitted, staged, untracked and later edits all survive, and review shows only the agent’s', async () => {
    const { workspace, text, propose, call } = await setUp({ f: numbered(60), staged: '1\n', old: numbered(9) });
    sh(workspace, "sed -i '10s/.*/mine/' f; echo 2 >> staged; git add staged");
    const run = await propose("sed -i '50s/.*/agent/' f; sed -i '1s/.*/agent/' old");
    expect(await call('proposal.hunks', { ...run.now(), path: 'f' })).toEqual([
      { oldStart: 50, oldLines: 1, newStart: 50, newLines: 1, taskIds: ['t1'] },
    ]);
    sh(workspace, "sed -i '20s/.*/later/' f; echo u > untracked; mv old renamed");
    const before = readFiles(workspace);
    await run.apply();
    expect(readFiles(workspace)).toEqual({
      ...before,
      f: before.f!.replace('line 50', 'agent'),
      renamed: numbered(9).replace('line 1', 'agent'),
    });
    expect(text('f')).toMatch(/mine[^]*later[^]*agent/);
  });

  test('rejecting the next run leaves an accepted file and the lines added to it', async () => {
    const { workspace, text, propose, call } = await setUp({});
    const first = await propose('echo agent > new');
    await first.apply();
    sh(workspace, 'echo mine >> new');
    const second = await propose('rm new');
    await call('proposal.reject', { runId: second.runId });
    await expect(second.apply()).rejects.toThrow('already been rejected');
    expect(await first.undo()).toMatchObject({ status: 'conflict', conflicts: [{ path: 'new' }] });
    expect(text('new')).toBe('agent\nmine\n');
  });

  test('an unsaved buffer gets the edit and stays unsaved, also if the user types during the apply', async () => {
    const { text, propose, type, typed, hooks } = await setUp({ f: numbered(5), g: 'g\n' });
    const run = await propose("sed -i '5s/.*/agent/' f; echo 2 >> g");
    type('f', `typed\n${numbered(5)}`);
    hooks.beforeEdit = () => {
      hooks.beforeEdit = undefined;
      type('f', `typed more\n${numbered(5)}`);
    };
    await run.apply();
    expect([typed('f'), text('f'), text('g')]).toEqual([`typed more\n${numbered(4)}agent\n`, numbered(5), 'g\n2\n']);
    await run.undo();
    expect([typed('f'), text('f'), text('g')]).toEqual([`typed more\n${numbered(5)}`, numbered(5), 'g\n']);
  });

  test('a file with unsaved edits is not deleted', async () => {
    const { text, propose, type } = await setUp({ f: 'on disk only\n' });
    type('f', 'typed\n');
    expect(await (await propose('rm f')).apply()).toMatchObject({
      conflicts: [{ reason: expect.stringContaining('unsaved') }],
    });
    expect(text('f')).toBe('on disk only\n');
  });

  test.each(['renameSync', 'linkSync'] as const)('a save just before %s is merged with, not lost', async (method) => {
    const { workspace, propose } = await setUp({ a: 'a\n', f: numbered(5) });
    const run = await propose("echo 2 >> a; sed -i '5s/.*/agent/' f");
    const real = fs[method];
    let saved = false;
    using _spy = vi.spyOn(fs, method).mockImplementation((from, to) => {
      if (!saved && [from, to].includes(`${workspace}/f`)) fs.writeFileSync(`${workspace}/f`, `saved\n${numbered(5)}`);
      saved ||= [from, to].includes(`${workspace}/f`);
      real(from, to);
    });
    await run.apply();
    expect(diskState(workspace)).toEqual({ a: '644 a\n2\n', f: `644 saved\n${numbered(4)}agent\n` });
  });

  test('if the log cannot take the event, files and buffers go back', async () => {
    const { workspace, log, propose, type, typed } = await setUp({ a: 'a\n', b: 'b\n' });
    type('b', 'typed\n');
    const run = await propose('echo 2 >> a; echo 2 >> b; mkdir d; echo > d/new');
    const before = diskState(workspace);
    vi.spyOn(log, 'append').mockImplementationOnce(() => {
      throw new Error('database or disk is full');
    });
    await expect(run.apply()).rejects.toThrow('Nothing was written. The disk is full');
    expect([diskState(workspace), typed('b'), run.state().status]).toEqual([before, 'typed\n', 'proposed']);
  });

  test('undo reaches a file that the proposal itself has had ignored', async () => {
    const workspace = tempDir({ 'out/f': '1\n' });
    const before = diskState(workspace);
    const run = await (await openReviewed(workspace)).propose('echo out > .gitignore; echo 2 >> out/f');
    await run.apply();
    expect(await run.undo()).toMatchObject({ status: 'undone' });
    expect(diskState(workspace)).toEqual(before);
  });
});

describe('a conflict writes nothing', () => {
  test.each([
    ['the same line', '', 'echo agent > f', 'echo user > f', 'f', true],
    ['a new file on both sides', '', 'echo agent > n', 'echo user > n', 'n', true],
    ['a deleted file that the user changed', '', 'rm f', 'echo user >> f', 'f', false],
    ['a changed file that the user deleted', '', 'echo agent >> f', 'rm f', 'f', false],
    ['a binary', "printf '\\0' > b", 'echo 1 >> b', 'echo 2 >> b', 'b', false],
    ['two renames', '', 'mv f g', 'mv f h', 'g', false],
    ['a file against a folder', '', 'echo > n', 'mkdir n; echo > n/x', 'n', false],
    [
      'an ignored file that was not copied',
      'echo n > .gitignore; echo mine > n',
      'rm .gitignore; echo agent > n',
      '',
      'n',
      false,
    ],
    ['a folder that holds a secret', 'echo K=1 > d/.env', 'rm -r d; echo > d', '', 'd', false],
    [
      'a path outside the sparse checkout',
      'git sparse-checkout set other',
      'mkdir d; echo agent > d/x',
      '',
      'd/x',
      false,
    ],
    ['a folder that has become a link', '', 'echo agent >> d/x', 'mv d $OUT/d; ln -s $OUT/d d', 'd', false],
    [
      'an ignored link to elsewhere',
      'echo l > .gitignore; ln -s $OUT l',
      'rm .gitignore; mkdir l; echo > l/x',
      '',
      'l/x',
      false,
    ],
    ['a link into .git', '', 'mkdir h; echo > h/pre-commit', 'ln -s .git/hooks h', 'h', false],
  ])('%s', async (_name, first, agent, user, path, mergeable) => {
    const { workspace, propose } = await setUp({ f: 'f\n', 'd/x': 'x\n', clean: '1\n' });
    const outside = tempDir();
    sh(workspace, `OUT=${outside}; ${first}`);
    const run = await propose(`echo 2 >> clean; ${agent}`);
    sh(workspace, `OUT=${outside}; ${user}`);
    const before = [readFiles(workspace), readFiles(outside)];
    expect(await run.apply({ force: true })).toMatchObject({ status: 'conflict' });
    expect(run.state().conflicts).toContainEqual({ path, mergeable, reason: expect.stringContaining(path) });
    expect([readFiles(workspace), readFiles(outside)]).toEqual(before);
  });

  test('no tree can name a path outside the workspace or in a .git', async () => {
    const { changes } = await setUp({});
    const tree = await changes.snapshot([]);
    for (const path of ['../x', '/etc/x', '.git/config', 'a/.GIT/x', 'a/.g\u200cit/x', 'git~1/x', 'a//b']) {
      const edits = new Map([[path, { mode: '100644', bytes: Buffer.of() }]]);
      await expect(changes.edit(tree, edits)).rejects.toThrow('not a path inside');
    }
  });
});
