import path from 'node:path';
import { mergeText } from '../../merge/merge-text.ts';
import { inStyleOf, plain, readText, writeText } from '../protocol/text-file.ts';
import type { BridgeEditor, Verdict } from './editor.ts';

interface Edit {
  file: string;
  newText: string;
  title?: string;
  /** Called for each showing of the diff; settles if the client passes on the user's decision. */
  decided(): Promise<boolean>;
}

/**
 * Shows an edit and writes it on Accept. What is written is what was shown: unsaved typing is merged in first, and if
 * the file changes under the diff, the user sees the merged edit again.
 */
export async function reviewEdit(editor: BridgeEditor, edit: Edit): Promise<Verdict> {
  const { file } = edit;
  const currentText = (): string => plain(editor.unsavedText(file) ?? readText(file) ?? '');
  let title = edit.title ?? `${path.basename(file)}: OMP's edit`;
  let before = plain(readText(file) ?? '');
  let after = plain(edit.newText);
  for (;;) {
    const current = currentText();
    const merged = merge(before, current, after);
    if (merged === undefined) {
      throw new Error(
        `Nothing was written: the user has changed the same lines of ${file}. Have it saved, read it again and redo the edit.`,
      );
    }
    before = current;
    const verdict = await editor.review({ file, title, before, after: merged }, edit.decided());
    if (!verdict.accepted) return verdict;
    after = plain(verdict.text);
    if (currentText() === before) break;
    title = `${path.basename(file)} has changed: review OMP's edit again`;
  }
  // The client's own text, if the user left it alone, since a diff editor evens out mixed line ends.
  const text = inStyleOf(readText(file), after === plain(edit.newText) ? edit.newText : after);
  writeText(file, text);
  await editor.reload(file);
  return { accepted: true, text };
}

/** Both sets of changes to `base`, or undefined if they overlap. */
function merge(base: string, ours: string, theirs: string): string | undefined {
  if (ours === base) return theirs;
  const merged = mergeText(Buffer.from(base), Buffer.from(ours), Buffer.from(theirs));
  return merged?.clean ? merged.bytes.toString() : undefined;
}
