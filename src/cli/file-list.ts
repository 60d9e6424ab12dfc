import type { FileChange } from '../common/run/changes.ts';

export function fileLines(files: readonly FileChange[]): string[] {
  return files.map(({ path, change, from, added, removed, binary }) => {
    const size = binary ? 'binary' : `+${added} -${removed}`;
    return `  ${change.padEnd(8)} ${from ? `${from} → ` : ''}${path}  ${size}`;
  });
}

export const fileJson = (files: readonly FileChange[]): Pick<FileChange, 'path' | 'change' | 'from'>[] =>
  files.map(({ path, change, from }) => ({ path, change, from }));
