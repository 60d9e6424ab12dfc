import { pathToFileURL } from 'node:url';
import { createPatch } from 'diff';
import type { IdeClient } from '../protocol/client.ts';
import { displayPath } from '../protocol/markup.ts';
import type { Result } from '../protocol/messages.ts';
import { inStyleOf, plain, readText, writeText } from '../protocol/text-file.ts';
import { briefly } from './ide-link.ts';
import { needsReview } from './protected.ts';
import { ask, rejection } from './questions.ts';
import type { Terminal } from './terminal.ts';

const ACCEPT = 'Accept';
const ACCEPT_ALL = 'Accept all edits in this conversation';
/** Past this many differing lines, finding the shortest diff takes longer than it is worth. */
const MAX_DIFF_LINES = 5000;

export interface FileEdit {
  file: string;
  content: string;
  signal: AbortSignal;
  /** Shows the diff even if the user accepts all edits. */
  show?: boolean;
  title?: string;
}

/** An edit with its secrets restored and in the file's own style. */
interface Proposed extends FileEdit {
  name: string;
  uri: string;
  original: string | undefined;
}

type Decision = Result<'openDiff'>;

/** Writes an edit if the user accepts it, and throws if not. Returns a note for the model if they changed it first. */
export async function reviewAndWrite(terminal: Terminal, edit: FileEdit): Promise<string | undefined> {
  const { file } = edit;
  const uri = pathToFileURL(file).href;
  const original = readText(file);
  const content = inStyleOf(original, terminal.redactor.restore(edit.content, original));
  if (content === original) return undefined;
  const proposed: Proposed = { ...edit, content, original, uri, name: displayPath(uri, terminal.folder()) };

  return terminal.questions.add(async () => {
    const assertUnchanged = (): void => {
      if (readText(file) === original) return;
      throw new Error(`Nothing was written: ${proposed.name} has changed meanwhile. Read it again and redo the edit.`);
    };
    assertUnchanged();
    const decision = await decide(terminal, proposed);
    if (decision.status === 'rejected') throw rejection(`the edit of ${proposed.name}`, decision.reason);
    if (!decision.written) {
      assertUnchanged();
      writeText(file, inStyleOf(original, decision.finalText ?? content));
    }
    if (plain(readText(file) ?? '') === plain(content)) return undefined;
    return `The user made changes of their own to ${proposed.name} as they accepted. Read it before you edit it again.`;
  });
}

async function decide(terminal: Terminal, edit: Proposed): Promise<Decision> {
  const client = terminal.link.client();
  const isRoutine = !edit.show && !needsReview(edit.file, terminal.folder());
  if (isRoutine && (terminal.acceptsEdits || terminal.autoApproves)) {
    const buffer = client && (await briefly(client.call('checkDocumentDirty', { uri: edit.uri })));
    if (!buffer?.isDirty) return { status: 'accepted' };
  }
  if (client?.offers('openDiff')) {
    try {
      return await decideInIde(terminal, client, edit);
    } catch (error) {
      // If the window has only closed or reloaded, the user can still decide here.
      if (client.isOpen()) throw error;
    }
  }
  const decision = askInTerminal(terminal, edit, `Edit ${edit.name}?\n${patchOf(edit)}`, edit.signal);
  if (decision) return decision;
  throw new Error(
    `Nothing was written: no IDE or user is here to review the edit of ${edit.name}. For unattended edits the user can pass --accept-edits to gomi omp.`,
  );
}

/** The diff is in the IDE, and the user may answer there or here. */
async function decideInIde(terminal: Terminal, client: IdeClient, edit: Proposed): Promise<Decision> {
  const { uri } = edit;
  const inIde = client.call('openDiff', { uri, newText: edit.content, tabName: edit.title });
  const answered = new AbortController();
  const signal = AbortSignal.any([answered.signal, edit.signal]);
  const caveat = client.offers('decideDiff') ? '' : '\nAccepting here leaves out any change that you make there.';
  const question = `Edit ${edit.name}? The diff is open in ${client.ide.ideName}.${caveat}`;
  const here =
    askInTerminal(terminal, edit, question, signal) ??
    new Promise<Decision>((resolve) => signal.addEventListener('abort', () => resolve({ status: 'rejected' })));
  try {
    const first = await Promise.race([inIde.then(() => undefined), here]);
    if (!first) return await inIde;
    if (!client.offers('decideDiff')) return first;
    const accept = first.status === 'accepted';
    client.call('decideDiff', { uri, accept }).catch(() => undefined);
    // Only the IDE can accept, since the user may have edited the diff. A rejection need not wait for it.
    if (accept) return await inIde;
    return { ...((await briefly(inIde)) ?? first), reason: first.reason };
  } finally {
    answered.abort();
  }
}

function askInTerminal(
  terminal: Terminal,
  edit: Proposed,
  question: string,
  signal: AbortSignal,
): Promise<Decision> | undefined {
  const ui = terminal.ui();
  const choices = terminal.acceptsEdits || needsReview(edit.file, terminal.folder()) ? [ACCEPT] : [ACCEPT, ACCEPT_ALL];
  return (
    ui &&
    ask(ui, question, choices, signal).then((answer): Decision => {
      if (answer.choice === undefined) return { status: 'rejected', reason: answer.reason };
      if (answer.choice === ACCEPT_ALL) terminal.acceptsEdits = true;
      return { status: 'accepted' };
    })
  );
}

function patchOf({ name, original = '', content }: Proposed): string {
  const patch = createPatch(name, plain(original), plain(content), '', '', { maxEditLength: MAX_DIFF_LINES });
  return patch === undefined ? `Its whole text becomes:\n${plain(content)}` : patch.replace(/^[^]*?^(?=@@)/m, '');
}
