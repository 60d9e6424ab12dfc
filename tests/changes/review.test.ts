import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkBadge } from '../../src/common/run/state.ts';
import { makeProposal } from '../../src/engine/review/proposal.ts';
import { tempRepository, type Files } from '../support/files.ts';
import { diskState, numbered, openReviewed, sh } from '../support/review.ts';

async function setUp(files: Files) {
  const workspace = tempRepository(files);
  const text = (file: string) => fs.readFileSync(`${workspace}/${file}`, 'utf8');
  return { workspace, text, ...(await openReviewed(workspace)) };
}

describe('revising', () => {
  test('each hunk names its task, even where two wrote the same line, and comments go to that author', async () => {
    const { propose, call, followUps } = await setUp({ f: numbered(30) });
    const run = await propose("sed -i -e '3a return;' -e 12d f", "sed -i '20a return;' f");
    const owners = async () =>
      (await call('proposal.hunks', { ...run.now(), path: 'f' })).map(({ newStart, newLines, taskIds }) => [
        newStart,
        newLines,
        ...taskIds,
      ]);
    expect(await owners()).toEqual([
      [4, 1, 't1'],
      [13, 0, 't1'],
      [21, 1, 't2'],
    ]);

    const proposed = atob((await call('tree.read', { tree: run.now().tree, path: 'f' }))!.base64);
    await call('proposal.edit', { ...run.now(), path: 'f', base64: btoa(`mine\n${proposed}`) });
    expect(await owners()).toEqual([
      [1, 1],
      [5, 1, 't1'],
      [14, 0, 't1'],
      [22, 1, 't2'],
    ]);

    const comments = [5, 22, 25].map((line) => ({ path: 'f', line, text: `About ${line}` }));
    await call('proposal.comment', { ...run.now(), comments });
    expect(followUps).toMatchObject([
      { role: 'backend', origin: 'review', prompt: expect.stringMatching(/f, line 5:[^]*return;[^]*About 5$/) },
      { role: 'frontend', prompt: expect.stringMatching(/About 22[^]*About 25/) },
    ]);
  });

  test('drops make revisions, an older tree is refused, and a restore brings the agents’ version back', async () => {
    const { workspace, propose, call } = await setUp({ f: numbered(9), old: numbered(8), gone: 'g\n' });
    const before = diskState(workspace);
    const run = await propose("sed -i -e '2s/.*/A/' -e '8s/.*/B/' f; mv old new; rm gone; echo n > added");
    const first = run.now();
    await call('proposal.drop', { ...first, path: 'f', hunk: 0 });
    for (const method of ['proposal.apply', 'proposal.drop'] as const)
      await expect(call(method, { ...first, path: 'f' })).rejects.toThrow('Review revision 2');
    await expect(call('proposal.drop', { ...run.now(), path: 'f', hunk: 1 })).rejects.toThrow('no hunk 2');
    await call('proposal.drop', { ...run.now(), path: 'new' });
    for (const path of ['gone', 'added']) await call('proposal.drop', { ...run.now(), path, hunk: 0 });
    const kept = run.now().tree;
    for (const path of ['f', 'old', 'gone', 'added']) await call('proposal.restore', { ...run.now(), path });
    expect(run.now()).toEqual(first);

    await call('proposal.drop', { ...run.now(), path: 'f', hunk: 0 });
    for (const path of ['new', 'gone', 'added']) await call('proposal.drop', { ...run.now(), path });
    expect(run.now().tree).toBe(kept);
    await run.apply();
    expect(diskState(workspace)).toEqual({ ...before, f: before.f!.replace('line 8', 'B') });
  });

  test('a dropped file can still be restored after the agents have done more', async () => {
    const { changes, log, propose, call } = await setUp({});
    const run = await propose('echo a > a; echo b > b');
    await call('proposal.drop', { ...run.now(), path: 'a' });
    const tree = await changes.edit(run.now().tree, new Map([['b', { mode: '100644', bytes: Buffer.from('b2\n') }]]));
    const proposal = await makeProposal(changes, run.state(), { base: run.proposal.base, tree, taskIds: ['t1'] });
    log.append(run.runId, { type: 'proposal.made', proposal });
    await call('proposal.restore', { ...run.now(), path: 'a' });
    expect(await Promise.all(['a', 'b'].map(async (path) => String(await changes.read(run.now().tree, path))))).toEqual(
      ['a\n', 'b2\n'],
    );
  });

  test('an edit cannot bring in a secret or a path of its own choosing', async () => {
    const { propose, call } = await setUp({ '.env': 'K=1' });
    const run = await propose('echo > a');
    await expect(call('proposal.edit', { ...run.now(), path: '.env', base64: '' })).rejects.toThrow('secret');
    for (const path of ['../x', '.git/config', 'a/b'])
      await expect(call('proposal.edit', { ...run.now(), path, base64: '' })).rejects.toThrow('has no file');
    expect(await call('tree.read', { tree: run.proposal.base, path: '.env' })).toBeNull();
  });
});

describe('deciding', () => {
  test('a deleted test is warned of until it is dropped, and a changed manifest leaves a reminder', async () => {
    const { propose, call } = await setUp({ 'package.json': '{}', 'a.test.js': "test('a', () => {});\n" });
    const run = await propose(`rm a.test.js; echo '{"dependencies": {"left-pad": "1"}}' > package.json`);
    expect(run.proposal.warnings).toMatchObject([{ path: 'a.test.js' }]);
    await call('proposal.drop', { ...run.now(), path: 'a.test.js' });
    expect(run.state().proposal?.warnings).toEqual([]);
    expect(await run.apply()).toMatchObject({ reminders: [expect.stringMatching(/^npm install/)] });
  });

  test('of two clients that decide at once, one does', async () => {
    const { text, propose, call, hooks, checked } = await setUp({ f: 'f\n' });
    hooks.check = async () => 'passed';
    const run = await propose('echo once >> f');
    const done = (results: PromiseSettledResult<unknown>[]) =>
      results.filter(({ status }) => status === 'fulfilled').length;
    expect(done(await Promise.allSettled([run.apply(), run.apply(), run.apply()]))).toBe(1);
    expect([text('f'), checked.length]).toEqual(['f\nonce\n', 1]);
    expect(done(await Promise.allSettled([run.undo(), run.undo()]))).toBe(1);
    await expect(run.apply()).rejects.toThrow('already been undone');

    const next = await propose('echo twice >> f');
    hooks.check = async () => call('proposal.reject', { runId: next.runId }).then(() => 'passed');
    await expect(next.apply()).rejects.toThrow('already been rejected');
    await expect(next.undo()).rejects.toThrow('has not been applied');
    expect(text('f')).toBe('f\n');
  });

  test('a run that has gone back to work cannot be approved', async () => {
    const { log, propose } = await setUp({});
    const run = await propose('echo > a');
    log.append(run.runId, { type: 'task.retried', taskId: 't1' });
    await expect(run.apply({ force: true })).rejects.toThrow('still under way');
  });

  test('the badge goes stale with the workspace, and an approval applies exactly the tree that it checked', async () => {
    const { workspace, changes, context, review, propose, call, hooks, checked } = await setUp({ f: 'f\n', g: 'g\n' });
    hooks.check = async () => 'passed';
    const run = await propose('echo agent >> f');
    const { tree } = run.now();
    await context.check(run.runId, { ...(await review.currentTrees(run.runId, tree)), covers: tree }, undefined as any);
    const badgeAfter = async (script: string) => {
      sh(workspace, script);
      await Promise.all([call('workspace.touched', {}), call('workspace.touched', {})]);
      return checkBadge(run.state());
    };
    expect([await badgeAfter('echo 2 > g'), await badgeAfter('echo g > g'), await badgeAfter('echo 3 > g')]).toEqual([
      'stale',
      'passed',
      'stale',
    ]);

    hooks.check = async () => {
      if (checked.length === 2) sh(workspace, 'echo during > g');
      return 'failed-before';
    };
    expect(await run.apply()).toMatchObject({ status: 'applied' });
    expect(checked).toHaveLength(3);
    expect(await changes.snapshot([])).toBe(checked[2]);
  });

  test('new failures refuse an approval, without checking again, until it is forced', async () => {
    const { text, propose, hooks, checked } = await setUp({ f: 'f\n' });
    hooks.check = async () => 'failed';
    const run = await propose('echo agent >> f');
    for (let i = 0; i < 2; i++) expect(await run.apply()).toMatchObject({ status: 'check-failed' });
    expect([text('f'), checked.length]).toEqual(['f\n', 1]);
    expect(await run.apply({ force: true })).toMatchObject({ status: 'applied' });
  });
});

describe('conflicts with the workspace', () => {
  test('are settled one by one in the merge editor, also across a rename and a restart', async () => {
    const { workspace, home, propose, close } = await setUp({ a: numbered(9), b: 'b\n', c: 'c\n' });
    const { runId, apply } = await propose("mv a moved; sed -i '1s/.*/agent/' moved; echo agent > b");
    sh(workspace, "sed -i '1s/.*/user/' a; echo user > b; echo user > c");
    expect(await apply()).toMatchObject({ status: 'conflict' });
    close();

    const { call, log } = await openReviewed(workspace, home);
    const now = () => ({ runId, tree: log.run(runId).proposal!.tree });
    const left = () =>
      log
        .run(runId)
        .conflicts.map(({ path }) => path)
        .sort();
    const settle = async (path: string) => {
      const sides = await call('proposal.conflict', { ...now(), path });
      const texts = await Promise.all(
        [sides.base, sides.current, sides.proposed].map((tree) => call('tree.read', { tree, path })),
      );
      await call('proposal.resolve', { ...now(), path, current: sides.current, base64: btoa('both\n') });
      return texts.map((text) => atob(text!.base64).split('\n')[0]);
    };
    expect(left()).toEqual(['b', 'moved']);
    expect(await settle('moved')).toEqual(['line 1', 'user', 'agent']);
    expect(left()).toEqual(['b']);
    expect(await settle('b')).toEqual(['b', 'user', 'agent']);
    expect(left()).toEqual([]);

    // The agents' version conflicts as it did, instead of overwriting the user's.
    await call('proposal.restore', { ...now(), path: 'b' });
    expect(await call('proposal.apply', now())).toMatchObject({ status: 'conflict' });
    await settle('b');
    await call('proposal.apply', now());
    expect(diskState(workspace)).toEqual({ moved: '644 both\n', b: '644 both\n', c: '644 user\n' });
  });

  test('go back to the author with both sides, and clear when the user takes theirs away', async () => {
    const { workspace, changes, propose, call, followUps } = await setUp({ f: 'f\n' });
    const run = await propose('echo > other', 'echo agent > f');
    await expect(call('proposal.sendBack', run.now())).rejects.toThrow('does not conflict');
    sh(workspace, 'echo user > f');
    await call('proposal.sendBack', run.now());
    expect(followUps).toMatchObject([{ role: 'frontend', rework: { base: await changes.snapshot([]), paths: ['f'] } }]);
    expect(String(await changes.read(followUps[0]!.rework!.tree, 'f'))).toBe(
      '<<<<<<< ours\nuser\n=======\nagent\n>>>>>>> theirs\n',
    );
    sh(workspace, 'echo f > f');
    await call('workspace.touched', {});
    expect(run.state().conflicts).toEqual([]);
  });
});
