import path from 'node:path';
import type { FileChange } from '../../src/common/run/changes.ts';
import { runCheck } from '../../src/engine/checks/run-check.ts';
import type { SandboxOptions } from '../../src/engine/sandbox/sandbox.ts';
import { machine } from '../sandbox/sandboxes.ts';

export type Tree = Record<string, string | undefined>;

export const reading = (tree: Tree) => async (file: string) => {
  const text = tree[path.posix.normalize(file)];
  return text === undefined ? undefined : Buffer.from(text);
};

export function changesBetween(before: Tree, after: Tree) {
  const changed = Object.keys({ ...before, ...after }).filter((file) => before[file] !== after[file]);
  const kind = (file: string) =>
    before[file] === undefined ? 'added' : after[file] === undefined ? 'deleted' : 'modified';
  return changed.map((file) => ({ path: file, change: kind(file) }) as FileChange);
}

/** Runs a real check on `base` with `edits`. With no confinement each run has its own paths, which is the harder case. */
export function check(
  command: string,
  base: Record<string, string>,
  edits: Record<string, string>,
  env: SandboxOptions['env'] = {},
  signal = new AbortController().signal,
) {
  const { workspace, open } = machine();
  const trees = new Map([
    ['base', base],
    ['tree', { ...base, ...edits }],
  ]);
  return runCheck({
    command,
    base: 'base',
    tree: 'tree',
    workspace,
    signal,
    changes: {
      diff: async () => changesBetween(base, { ...base, ...edits }),
      read: (tree, file) => reading(trees.get(tree)!)(file),
    },
    async open(tree) {
      const sandbox = await open({ confinement: 'none', env }, trees.get(tree));
      return { sandbox, [Symbol.asyncDispose]: () => sandbox.close() };
    },
  });
}
