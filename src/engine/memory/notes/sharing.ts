// Notes as Markdown files in the project. One file for each note, so that two people's exports never conflict in git.
import fs from 'node:fs';
import path from 'node:path';
import { draftSchema, type KeptNote, type MemoryResults, type NoteDraft } from '../../../common/protocol/memory.ts';
import { parseAs } from '../../../common/text/parse.ts';
import { obstacleAbove, readSmallFile, statOf } from '../../files/disk.ts';
import { SHARED_NOTES_FOLDER } from './note-files.ts';
import type { NewNote, Notebook, NoteRules } from './notebook.ts';

const MAX_FILE_BYTES = 100_000;
const MAX_AUTHOR_CHARS = 60;

type Shared = NoteDraft & Pick<KeptNote, 'author'>;

export function noteToMarkdown({ kind, importance, author, files, text }: Shared): string {
  const lines = [`kind: ${kind}`, `importance: ${importance}`, `author: ${JSON.stringify(author)}`, 'files:'];
  return ['---', ...lines, ...files.map((file) => `  - ${JSON.stringify(file)}`), '---', '', text, ''].join('\n');
}

/** Takes the front matter that `noteToMarkdown` writes, as people edit it too. A file with none is a note all the same. */
export function noteFromMarkdown(markdown: string, name: string): Shared {
  const [, matter = '', text] =
    /^(?:---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$))?([^]*)$/.exec(markdown.replace(/\r\n?/g, '\n')) ?? [];
  const fields = new Map<string, string[]>();
  let values: string[] = [];
  for (const line of matter.split('\n').filter((other) => !/^\s*(#|$)/.test(other))) {
    const [whole, key, value = ''] = /^(?:(\w+) *:|\s*-\s)(.*)$/s.exec(line) ?? [];
    if (!whole) throw new Error(`${name}: "${line}" is neither "name: value" nor an item of a list.`);
    if (key) fields.set(key.toLowerCase(), (values = []));
    values.push(...scalarsIn(value.trim(), key?.toLowerCase() === 'files'));
  }
  const one = (key: string): string | undefined => fields.get(key)?.[0];
  const draft = {
    text,
    kind: one('kind')?.toLowerCase(),
    importance: one('importance')?.toLowerCase(),
    files: fields.get('files'),
  };
  return { ...parseAs(draftSchema, draft, name), author: one('author')?.slice(0, MAX_AUTHOR_CHARS) || 'Imported' };
}

function scalarsIn(value: string, isList: boolean): string[] {
  const scalar = isList ? /"(?:[^"\\]|\\.)*"|'[^']*'|#.*|[^\s,[\]][^,\]#]*/g : /"(?:[^"\\]|\\.)*"|'[^']*'|#.*|\S[^#]*/g;
  return (value.match(scalar) ?? []).flatMap((item) => {
    if (item.startsWith('#')) return [];
    try {
      return item.startsWith('"') ? (JSON.parse(item) as string) : item.replace(/^'(.*)'$/, '$1').trim();
    } catch {
      return item.slice(1, -1);
    }
  });
}

function read(root: string, file: string): Shared {
  const bytes = readSmallFile(root, file, MAX_FILE_BYTES);
  if (!bytes) throw new Error(`${file} is a link, or too large for a note. Move it out of that folder.`);
  if (bytes.includes(0)) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return noteFromMarkdown(new TextDecoder().decode(bytes), file);
}

const fileOf = (id: string): string => `${SHARED_NOTES_FOLDER}/${id}.md`;

function requirePlainFolder(root: string): void {
  const obstacle = obstacleAbove(root, fileOf('any'));
  if (obstacle) throw new Error(`${obstacle} is a link or a file. Make it an ordinary folder, and try again.`);
}

/** Writes the notes that are confirmed and not stale. A file that has changed since its note did is left as it is. */
export function exportNotes(root: string, notebook: Notebook): MemoryResults['notes.export'] {
  requirePlainFolder(root);
  const notes = notebook.all().map(notebook.describe);
  const sound = notes.filter(({ standing, stale }) => standing === 'confirmed' && stale.length === 0);
  for (const note of sound) {
    const stats = statOf(root, fileOf(note.id));
    if (stats && (stats.mtimeMs > note.at || read(root, fileOf(note.id)).text === note.text)) continue;
    fs.mkdirSync(path.join(root, SHARED_NOTES_FOLDER), { recursive: true });
    fs.writeFileSync(path.join(root, fileOf(note.id)), noteToMarkdown(note));
  }
  return { folder: SHARED_NOTES_FOLDER, exported: sound.length, leftOut: notes.length - sound.length };
}

/** All or nothing. A note that has changed here since its file did is left as it is. */
export function importNotes(root: string, notebook: Notebook, rules: NoteRules): MemoryResults['notes.import'] {
  requirePlainFolder(root);
  const names = statOf(root, SHARED_NOTES_FOLDER) ? fs.readdirSync(path.join(root, SHARED_NOTES_FOLDER)) : [];
  const ids = names
    .filter((name) => /.\.md$/.test(name) && !/^readme\.md$/i.test(name))
    .map((name) => name.slice(0, -3));
  if (ids.length === 0) throw new Error(`${SHARED_NOTES_FOLDER} holds no notes. \`gomi memory export\` writes them.`);
  if (ids.length > rules.retention.count) {
    throw new Error(
      `${SHARED_NOTES_FOLDER} holds ${ids.length} notes, and only ${rules.retention.count} are kept. Raise memory.retention.count.`,
    );
  }
  const kept = new Map(notebook.all().map((note) => [note.id, note]));
  const fresh = ids.flatMap((id): NewNote[] => {
    const shared = read(root, fileOf(id));
    const own = kept.get(id);
    const isKnown = own && (own.text === shared.text || own.at > (statOf(root, fileOf(id))?.mtimeMs ?? 0));
    return isKnown ? [] : [{ ...shared, id }];
  });
  const imported = notebook.addAll(fresh, rules).filter(({ merged }) => !merged).length;
  return { imported, known: ids.length - imported };
}
