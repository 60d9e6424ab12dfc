import path from 'node:path';
import { execa } from 'execa';
import { dist } from '../../repository.ts';

const RIPGREP = path.join(
  dist.codeOss,
  `node_modules/@vscode/ripgrep-universal/bin/${process.platform}-${process.arch}/rg`,
);

/** The output of the ripgrep that the IDE ships, line by line. */
export async function ripgrep(dir: string, ...args: string[]): Promise<string[]> {
  const { stdout, exitCode, stderr } = await execa(RIPGREP, ['--no-config', ...args], {
    cwd: dir,
    reject: false,
    stdin: 'ignore',
  });
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`ripgrep failed: ${stderr}`);
  return stdout.split('\n').filter(Boolean);
}

/** Ranks files by the rarity of the query's words that they hold, and equals by how many lines match. */
export async function rankWithRipgrep(dir: string, query: string, fileCount: number): Promise<string[]> {
  const scores = new Map<string, number>();
  for (const word of new Set(query.toLowerCase().match(/\w{3,}/g))) {
    const counts = await ripgrep(dir, '--count', '--ignore-case', '--fixed-strings', '-e', word);
    for (const line of counts) {
      const [, file = '', count] = /^(.*):(\d+)$/.exec(line) ?? [];
      scores.set(file, (scores.get(file) ?? 0) + Math.log(fileCount / counts.length) + Number(count) / 1e6);
    }
  }
  return [...scores].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map(([file]) => file);
}
