// The project memory at size, through a real engine, on generated code (retrieval/corpus.ts) in the page cache.
//
// The first index runs from the call until every file is searchable, with its scan for secrets. Memory is the whole
// engine's peak resident size. A query is five words drawn like the code's own, so most hold a word that nearly every file
// has; no query is asked twice. ripgrep gets the same words in one pass, counts the matches and ranks nothing. A saved
// file is a new one, timed from its write until a search returns it. `gomi search` is the whole process, on 5,000 files.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import type { EngineClient } from '../../src/client/connect.ts';
import { dist } from '../repository.ts';
import { medians, milliseconds, type Bench, type Row } from './measure.ts';
import { openCorpus } from './retrieval/corpus.ts';
import { ripgrep } from './retrieval/ripgrep.ts';
import { openSession, type Session } from './retrieval/session.ts';

const NOTES = 10_000;
const corpus = openCorpus();

async function indexed(
  session: Session,
  files: number,
): Promise<{ engine: EngineClient; seconds: number; megabytes: number }> {
  const megabytes = Math.round(corpus.writeProject(session.dir, files) / 1e6);
  const engine = await session.connect();
  const seconds = (await milliseconds(() => engine.call('memory.index', { action: 'update' }))) / 1000;
  return { engine, seconds, megabytes };
}

async function atFullSize(smallSeconds: number): Promise<Row[]> {
  await using session = await openSession();
  const { engine, seconds, megabytes } = await indexed(session, 50_000);
  const peak = /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${engine.info.pid}/status`, 'utf8'))?.[1];
  let query = '';
  const [ours = 0, theirs = 0] = await medians(15, [
    () => milliseconds(() => engine.call('memory.search', { query: (query = corpus.sentence(5)) })),
    () => milliseconds(() => ripgrep(session.dir, '-ciF', ...query.split(' ').flatMap((word) => ['-e', word]))),
  ]);
  let saves = 0;
  const save = async (): Promise<void> => {
    const name = `packages/saved-${++saves}.ts`;
    fs.writeFileSync(path.join(session.dir, name), `export const freshly${saves}Saved = 1;\n`);
    const { files } = await engine.call('memory.search', { query: `freshly${saves}Saved` });
    if (files[0]?.path !== name) throw new Error(`${name} was saved and not found.`);
  };
  const [saved = 0] = await medians(5, [() => milliseconds(save)]);
  return [
    { work: `first index of 50,000 files, ${megabytes} MB`, value: seconds, unit: 's', atMost: 20 },
    { work: 'the same', value: seconds, unit: 's', baseline: { name: '5,000 files', value: smallSeconds }, atMost: 11 },
    { work: "the engine's peak memory meanwhile", value: (Number(peak) * 1024) / 1e6, unit: 'MB', atMost: 200 },
    {
      work: 'a query on 50,000 files',
      value: ours,
      unit: 'ms',
      baseline: { name: 'ripgrep', value: theirs },
      atMost: 0.1,
    },
    { work: 'a saved file is searchable', value: saved, unit: 'ms', atMost: 1000 },
  ];
}

async function commandLine({ dir, env }: Session): Promise<Row> {
  const [ours = 0, node = 0] = await medians(15, [
    () => milliseconds(() => execa(dist.launcher, ['search', corpus.sentence(3)], { cwd: dir, env, extendEnv: false })),
    () => milliseconds(() => execa(dist.node, ['-e', '0'], { env, extendEnv: false })),
  ]);
  return {
    work: '`gomi search`, warm engine',
    value: ours,
    unit: 'ms',
    baseline: { name: 'node -e 0', value: node },
    atMost: 3,
  };
}

async function manyNotes({ env }: Session, { call }: EngineClient): Promise<Row[]> {
  fs.writeFileSync(
    path.join(env.GOMI_HOME ?? '', 'settings.json'),
    JSON.stringify({ memory: { retention: { count: NOTES } } }),
  );
  const add = (): Promise<number> => milliseconds(() => call('notes.add', { text: corpus.sentence(20) }));
  for (let note = 0; note < NOTES; note++) await add();
  const [added = 0, searched = 0, recalled = 0] = await medians(15, [
    add,
    () => milliseconds(() => call('notes.list', { query: corpus.sentence(5), limit: 10 })),
    () => milliseconds(() => call('memory.recall', { query: corpus.sentence(40) })),
  ]);
  return [
    { work: 'adding a note to 10,000', value: added, unit: 'ms' },
    { work: 'searching 10,000 notes', value: searched, unit: 'ms' },
    { work: 'files and notes for a task of 40 words', value: recalled, unit: 'ms' },
  ];
}

export const bench: Bench = async () => {
  await using session = await openSession();
  const { engine, seconds } = await indexed(session, 5000);
  const small = [await commandLine(session), ...(await manyNotes(session, engine))];
  return [...(await atFullSize(seconds)), ...small];
};
