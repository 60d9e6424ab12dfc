// The soak's workspace, and the simple model that it is held against. In each file the user writes above a rule and
// the agents below it, so that the right result of every apply and undo is known exactly.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Editor } from '../../src/common/protocol/engine-api.ts';
import { git, readFiles, writeFiles } from '../support/files.ts';

export const FILES = ['a', 'b', 'src/c', 'src/d', 'src/deep/e'];
/** Only the real window edits it. */
export const TYPED_FILE = 'typed.txt';
const RULE = '---\n';

/** By path, what the agents have written: the part below the rule, or the whole of a file that they have made. */
export type Work = Record<string, string>;

export const workIn = (file: string, text: string) => (FILES.includes(file) ? text.split(RULE)[1]! : text);

export function openProject(dir: string) {
  const mine = Object.fromEntries(FILES.map((file) => [file, '']));
  let work: Work = { ...mine };
  let buffer: { path: string; typed: string; text: string; version: number } | undefined;
  const save = (file: string) => writeFiles(dir, { [file]: mine[file] + RULE + work[file] });
  FILES.forEach(save);
  git(dir, 'init');
  git(dir, 'add', '--all');
  git(dir, 'commit', '--message=Start');
  writeFiles(dir, { '.env': 'KEY=made-up\n', [TYPED_FILE]: 'saved\n' });
  const others = Object.fromEntries(Object.entries(readFiles(dir)).filter(([file]) => !FILES.includes(file)));

  const editor: Editor = {
    buffers: async () => (buffer ? [{ path: buffer.path, version: buffer.version, base64: btoa(buffer.text) }] : []),
    async editBuffers([edit]) {
      if (!edit || edit.version !== buffer?.version) return !edit;
      Object.assign(buffer, { text: atob(edit.base64), version: edit.version + 1 });
      return true;
    },
  };

  return {
    editor,
    work: () => work,
    /** Adds a line of the user's to a file: to its buffer if it has one, and otherwise on the disk. */
    edit(file: string, line: string) {
      if (buffer?.path === file) {
        buffer = { path: file, typed: line + buffer.typed, text: line + buffer.text, version: buffer.version + 1 };
      } else {
        mine[file] = line + mine[file];
        save(file);
      }
    },
    openBuffer(file: string) {
      buffer = { path: file, typed: mine[file]!, text: mine[file] + RULE + work[file], version: 1 };
    },
    saveBuffer() {
      if (!buffer) return;
      mine[buffer.path] = buffer.typed;
      save(buffer.path);
      buffer = undefined;
    },
    /** Keeps the files short. */
    startOver() {
      fs.rmSync(`${dir}/made`, { recursive: true, force: true });
      for (const file of FILES) mine[file] = '';
      work = { ...mine };
      FILES.forEach(save);
    },
    /**
     * The disk must hold the user's bytes, this work, and nothing else, in `.git` too. After a decision, the work on a
     * file with a buffer may be in either place, because the window may have been away.
     */
    expect(wanted: Work, { decided = false } = {}) {
      const found = readFiles(dir);
      const files = Object.entries(wanted).map(([file, text]) => [
        file,
        file in mine ? mine[file] + RULE + text : text,
      ]);
      const expected = { ...others, ...Object.fromEntries(files) };
      if (buffer) {
        const { path, typed, text } = buffer;
        assert.equal(text.split(RULE)[0], typed, 'typing was lost');
        const places = [text, found[path]!].map((content) => workIn(path, content));
        assert.ok(
          decided ? places.includes(wanted[path]!) : places.every((one) => one === wanted[path]),
          `${path} holds ${places.join(' and ')}`,
        );
        expected[path] = mine[path] + RULE + places[1];
      }
      assert.deepEqual(found, expected);
      work = wanted;
    },
  };
}
