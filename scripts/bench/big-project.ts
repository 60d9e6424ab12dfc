import { writeFiles, git } from '../../tests/support/files.ts';

export const sourcePath = (index: number): string => `packages/p${index % 40}/src/d${index % 17}/module-${index}.ts`;

/** Fills a folder with a git repository of so many generated source files, of about 4 kB each. */
export function makeProject(dir: string, files: number): void {
  for (let index = 0; index < files; index++) {
    const lines = Array.from(
      { length: 10 + (index % 100) },
      (_, line) => `export const value${index}_${line} = (input: number) => input * ${line};\n`,
    );
    writeFiles(dir, { [sourcePath(index)]: lines.join('') });
  }
  git(dir, 'init', '--initial-branch=main');
  git(dir, 'add', '--all');
  git(dir, '-c', 'gc.auto=0', 'commit', '--quiet', '--message=Start');
  git(dir, 'gc', '--quiet');
}
