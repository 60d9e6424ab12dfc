import { Option, type Command } from 'commander';
import type { EngineClient } from '../client/connect.ts';
import type { Params } from '../common/protocol/engine-api.ts';
import type { KeptNote } from '../common/protocol/memory.ts';
import { exportedText, importedText, noteDoubts, noteFacts } from '../common/text/note-wording.ts';
import { plural } from '../common/text/text.ts';
import { type CommonOptions, count, repeated, subcommand, withEngine } from './engine-command.ts';
import { askLine, isInteractive, isYes, say, sayJson, tell } from './terminal.ts';

const PROGRESS_EVERY_MS = 2000;

/** Calls the engine, and prints the result as JSON or as `describe` words it. */
function report<T>(
  options: CommonOptions,
  work: (engine: EngineClient) => Promise<T>,
  describe: (result: T) => string,
): Promise<void> {
  return withEngine(options, async (engine) => {
    const result = await work(engine);
    if (options.json) sayJson(result ?? {});
    else say(describe(result));
  });
}

/** Shows how far the index is, for work that turns out to wait for it. */
async function withProgress<T>(engine: EngineClient, work: Promise<T>): Promise<T> {
  const show = async (): Promise<void> => {
    const { files, waiting } = await engine.call('memory.index', { action: 'status' });
    if (waiting > 0) tell(`Indexing: ${files} of ${files + waiting} files. \`gomi memory index --cancel\` stops it.`);
  };
  using _timer = setInterval(() => void show().catch(() => {}), PROGRESS_EVERY_MS);
  return await work;
}

export function addMemoryCommands(program: Command): void {
  subcommand(program, 'search <QUERY...>', "rank the project's files for a query, as the agents get them")
    .option('-n, --limit <N>', 'how many', count, 10)
    .action((words: string[], options: CommonOptions & { limit: number }) =>
      withEngine(options, async (engine) => {
        const searching = engine.call('memory.search', { query: words.join(' '), limit: options.limit });
        const { files, notices } = await withProgress(engine, searching);
        notices.forEach(tell);
        if (options.json) sayJson(files.map(({ path, line, score }) => ({ path, line, score })));
        else if (files.length === 0) tell('No file matches.');
        else say(files.map(({ path, line, excerpt }) => `${path}:${line}  ${excerpt}`.trimEnd()).join('\n'));
      }),
    );
  const memory = program.command('memory').description("the team's notes, and the index");
  addNoteCommands(memory);
  addUpkeepCommands(memory);
}

const noteText = (note: KeptNote): string =>
  `${note.id}  ${note.text.replaceAll('\n', '\n    ')}\n    ${[...noteFacts(note), ...noteDoubts(note)].join(' · ')}`;

function addNoteCommands(memory: Command): void {
  subcommand(memory, 'list [QUERY...]', 'list the notes, or search them', { isDefault: true })
    .alias('search')
    .option('-n, --limit <N>', 'how many', count, 50)
    .action((words: string[], options: CommonOptions & { limit: number }) =>
      withEngine(options, async (engine) => {
        const { notes, total, notices } = await engine.call('notes.list', {
          query: words.join(' '),
          limit: options.limit,
        });
        notices.forEach(tell);
        if (options.json) sayJson(notes);
        else if (notes.length > 0) say(notes.map(noteText).join('\n'));
        else
          tell(words.length > 0 ? 'No note matches.' : 'No notes yet. Agents add them, and so does `gomi memory add`.');
        if (total > notes.length) tell(`${notes.length} of ${total}. -n shows more.`);
      }),
    );
  subcommand(memory, 'add <TEXT...>', 'write a note')
    .option('--file <PATH>', 'a file that it concerns; may be repeated', repeated)
    .addOption(new Option('--kind <KIND>').choices(['finding', 'decision', 'correction']).default('decision'))
    .action((words: string[], options: CommonOptions & Pick<Params<'notes.add'>, 'kind'> & { file?: string[] }) =>
      report(
        options,
        ({ call }) => call('notes.add', { text: words.join(' '), kind: options.kind, files: options.file }),
        ({ id, merged }) => (merged ? `Note ${id} already says so.` : `Added note ${id}.`),
      ),
    );
  const change = (options: CommonOptions, params: Params<'notes.change'>, done: string): Promise<void> =>
    report(
      options,
      ({ call }) => call('notes.change', params),
      () => `${done} note ${params.id}.`,
    );
  subcommand(memory, 'edit <ID> <TEXT...>', "replace a note's text, which also vouches for it").action(
    (id: string, words: string[], options: CommonOptions) => change(options, { id, text: words.join(' ') }, 'Changed'),
  );
  subcommand(memory, 'pin <ID>', 'keep a note for good, and give it to every task').action(
    (id: string, options: CommonOptions) => change(options, { id, pinned: true }, 'Pinned'),
  );
  subcommand(memory, 'unpin <ID>', 'make a pinned note an ordinary one').action((id: string, options: CommonOptions) =>
    change(options, { id, pinned: false }, 'Unpinned'),
  );
  subcommand(memory, 'delete <ID...>', 'remove notes from the disk').action((ids: string[], options: CommonOptions) =>
    report(
      options,
      ({ call }) => call('notes.delete', { ids }),
      () => `Deleted ${plural(ids.length, 'note')}.`,
    ),
  );
}

function addUpkeepCommands(memory: Command): void {
  subcommand(memory, 'clear', 'delete every note that is not pinned')
    .option('--all', 'the pinned ones too')
    .option('--yes', 'do not ask')
    .action(async (options: CommonOptions & { all?: boolean; yes?: boolean }) => {
      if (!options.yes && !isInteractive())
        throw new Error('Deleted notes cannot be brought back. Pass --yes to go on.');
      if (!options.yes && !isYes(await askLine('Delete the notes for good? [y/N] '))) return;
      await report(
        options,
        ({ call }) => call('notes.clear', { pinnedToo: options.all }),
        ({ deleted }) => `Deleted ${plural(deleted, 'note')}.`,
      );
    });
  subcommand(memory, 'export', 'write the notes to .gomi-ide/memory, to share them').action((options: CommonOptions) =>
    report(options, ({ call }) => call('notes.export', {}), exportedText),
  );
  subcommand(memory, 'import', 'read the notes in .gomi-ide/memory').action((options: CommonOptions) =>
    report(options, ({ call }) => call('notes.import', {}), importedText),
  );
  subcommand(memory, 'index', 'bring the index up to date')
    .addOption(new Option('--rebuild', 'throw it away and read every file again').conflicts(['cancel', 'status']))
    .addOption(new Option('--cancel', 'stop indexing').conflicts('status'))
    .option('--status', 'only say how far it is')
    .action((options: CommonOptions & { rebuild?: boolean; cancel?: boolean; status?: boolean }) => {
      const action = (['rebuild', 'cancel', 'status'] as const).find((name) => options[name]) ?? 'update';
      return report(
        options,
        (engine) => withProgress(engine, engine.call('memory.index', { action })),
        ({ state, files, waiting }) =>
          `${plural(files, 'file')} indexed${waiting > 0 ? `, ${waiting} to go` : ''}${state === 'cancelled' ? '; cancelled' : ''}.`,
      );
    });
}
