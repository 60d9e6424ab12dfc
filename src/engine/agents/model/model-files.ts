// The files that a model without tools is shown, and may change.
import { isUtf8 } from 'node:buffer';
import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { fenced } from '../../../common/text/text.ts';
import { estimateTokens } from '../../../models/ollama.ts';
import { readExclusions } from '../../../privacy/exclusions.ts';
import { foldersAbove, isInnerPath } from '../../files/names.ts';
import { secrets } from '../../secrets/secrets.ts';
import type { Texts } from './model-edits.ts';

const MAX_FILE_BYTES = 2_000_000;
/** Files that nobody has named only fill this much: a small model gets slower and worse with each one. */
const MAX_UNNAMED_TOKENS = 6000;
const MAX_UNNAMED_FILES = 40;

export interface Shown {
  text: string;
  paths: Set<string>;
  /** The named files that there was no room for. */
  tooLarge: string[];
}

export interface ModelFiles {
  /** Whole files for at most `tokens`: the named ones first, and then related ones. */
  show(wanted: { named: readonly string[]; related: readonly string[] }, tokens: number): Promise<Shown>;
  /** A file's text with its secrets hidden, or null if there is none. Throws if the model may not touch the path. */
  read(file: string): Promise<string | null>;
  write(texts: Texts): Promise<void>;
}

/** `dir` is the private copy, in which nothing else runs. */
export function openModelFiles(dir: string, workspace: string): ModelFiles {
  const isExcluded = readExclusions();

  async function readOriginal(file: string): Promise<string | null> {
    if (!isInnerPath(file)) throw new Error(`${file} is not a path inside the project. Give a relative one.`);
    if (isExcluded(path.join(workspace, file))) throw new Error(`${file} is private, and cannot be changed.`);
    for (const part of [...foldersAbove(file), file]) {
      const stats = await lstat(path.join(dir, part)).catch(() => undefined);
      if (!stats) return null;
      const isPlain = part === file ? stats.isFile() && stats.size <= MAX_FILE_BYTES : stats.isDirectory();
      if (!isPlain) throw new Error(`${file} cannot be changed: ${part} is a link, too large, or of the wrong kind.`);
    }
    const bytes = await readFile(path.join(dir, file));
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error(`${file} is not UTF-8 text, and cannot be changed.`);
    return bytes.toString();
  }
  async function read(file: string): Promise<string | null> {
    const text = await readOriginal(file);
    return text && secrets.redact(text);
  }

  return {
    read,
    async show({ named, related }, tokens) {
      const shown: Shown = { text: '', paths: new Set(), tooLarge: [] };
      let room = tokens;
      const add = async (file: string): Promise<boolean> => {
        const text = shown.paths.has(file) ? null : await read(file).catch(() => null);
        if (text === null) return true;
        const part = `${file}:\n${fenced(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'))}\n\n`;
        if (estimateTokens(part) > room) return false;
        room -= estimateTokens(part);
        shown.text += part;
        shown.paths.add(file);
        return true;
      };
      for (const file of new Set(named)) if (!(await add(file))) shown.tooLarge.push(file);
      room = Math.min(room, MAX_UNNAMED_TOKENS);
      for (const file of related.slice(0, MAX_UNNAMED_FILES)) await add(file);
      return shown;
    },
    async write(texts) {
      const restored = new Map<string, string | null>();
      for (const [file, text] of texts) {
        const clash = foldersAbove(file).find((folder) => texts.has(folder));
        if (clash) throw new Error(`${clash} cannot be both a file and a folder.`);
        restored.set(file, text && secrets.restore(text, (await readOriginal(file)) ?? ''));
      }
      for (const [file, text] of restored) {
        const target = path.join(dir, file);
        await mkdir(path.dirname(target), { recursive: true });
        await (text === null ? rm(target, { force: true }) : writeFile(target, text));
      }
    },
  };
}

/** The files that a prompt names, the last named first, since a task's own words come after its background. */
export function namedIn(prompt: string, files: readonly string[]): string[] {
  const known = new Set(files);
  const byName = Map.groupBy(files, (file) => path.posix.basename(file));
  // Three lines in a row that are each a path are a listing of the project, which singles out none of them.
  const isPath = (line: string | undefined): boolean => known.has(line ?? '');
  const lines = prompt.split('\n');
  const isListed = (at: number): boolean =>
    [-2, -1, 0].some((start) => [0, 1, 2].every((step) => isPath(lines[at + start + step])));
  const odd = files.filter((file) => SEPARATORS.test(file) || file.startsWith('@'));
  const named = lines.flatMap((line, at) => {
    if (isListed(at)) return [];
    const words = line.split(SEPARATORS).map((word) => word.replace(/^(@|\.\/)|[.!?]{1,3}$/g, ''));
    const sameName = (word: string): string[] =>
      (word.includes('.') && byName.get(word)?.length === 1 ? byName.get(word) : []) ?? [];
    return [
      ...words.flatMap((word) => (known.has(word) ? word : sameName(word))),
      ...odd.filter((file) => line.includes(file)),
    ];
  });
  return [...new Set(named.reverse())];
}

const SEPARATORS = /[\s`'"‘’“”*,;:#()[\]<>]+/;

/** The files whose paths share the most words with the prompt, and among equals those nearest the top. */
export function likeliest(prompt: string, files: readonly string[]): string[] {
  const wordsOf = (text: string): string[] =>
    text
      .replace(/\p{Lu}/gu, ' $&')
      .toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  const words = new Set(wordsOf(prompt));
  const score = (file: string): number =>
    wordsOf(file).filter((word) => words.has(word)).length * 100 - foldersAbove(file).length;
  return files
    .map((file) => ({ file, score: score(file) }))
    .sort((a, b) => b.score - a.score)
    .map(({ file }) => file);
}
