// `npm run bench -- retrieval REPOSITORY…`; with none, this repository.
//
// A query is a commit's subject, and its answer is the source files, ten at most, that the commit modified. The 80 queries
// are recent commits, and the files and history that are searched are those from before all of them. Gomi answers through
// its engine, offline. ripgrep looks up each word and ranks files by the rarity of the words that they hold; "source only"
// keeps just the files that could be answers, which is more than Gomi is told. Recall is the mean share of a query's
// answers in the first 10 files. MRR is the mean of 1 / the place of the first answer, within the first 100.
import path from 'node:path';
import { execa } from 'execa';
import { root } from '../repository.ts';
import type { Bench, Row } from './measure.ts';
import { isSource, questionsFrom, type Question } from './retrieval/questions.ts';
import { rankWithRipgrep, ripgrep } from './retrieval/ripgrep.ts';
import { openSession } from './retrieval/session.ts';

const DEPTH = 100;

function score(questions: readonly Question[], rankings: readonly string[][]): { recall: number; mrr: number } {
  let recall = 0;
  let mrr = 0;
  for (const [at, { answers }] of questions.entries()) {
    const ranking = rankings[at]?.slice(0, DEPTH) ?? [];
    const first = ranking.findIndex((file) => answers.includes(file));
    recall += ranking.slice(0, 10).filter((file) => answers.includes(file)).length / answers.length;
    mrr += first < 0 ? 0 : 1 / (first + 1);
  }
  return { recall: recall / questions.length, mrr: mrr / questions.length };
}

async function measure(repository: string): Promise<Row[]> {
  await using session = await openSession();
  const { dir } = session;
  const questions = await questionsFrom(repository, dir);
  const { stdout: base } = await execa('git', ['rev-parse', '--short=10', 'HEAD'], { cwd: dir });
  const fileCount = (await ripgrep(dir, '--files')).length;
  const engine = await session.connect();
  const ours: string[][] = [];
  const theirs: string[][] = [];
  for (const { query } of questions) {
    ours.push((await engine.call('memory.search', { query, limit: DEPTH })).files.map((hit) => hit.path));
    theirs.push(await rankWithRipgrep(dir, query, fileCount));
  }
  const gomi = score(questions, ours);
  const all = score(questions, theirs);
  const source = score(
    questions,
    theirs.map((files) => files.filter(isSource)),
  );
  const row = (work: string, value: number, name: string, peer: number): Row => ({
    work,
    value,
    unit: '',
    baseline: { name, value: peer },
  });
  return [
    row(
      `${repository} at ${base}, ${fileCount} files, ${questions.length} queries: recall at 10`,
      gomi.recall,
      'ripgrep',
      all.recall,
    ),
    { ...row('misses', 1 - gomi.recall, 'ripgrep', 1 - all.recall), atMost: 0.5 },
    row('MRR', gomi.mrr, 'ripgrep', all.mrr),
    row('recall at 10', gomi.recall, 'ripgrep, source only', source.recall),
    row('MRR', gomi.mrr, 'ripgrep, source only', source.mrr),
  ];
}

export const bench: Bench = async (repositories) => {
  const rows: Row[] = [];
  for (const repository of repositories.length > 0 ? repositories : [root]) {
    rows.push(...(await measure(path.resolve(process.env.INIT_CWD ?? '', repository))));
  }
  return rows;
};
