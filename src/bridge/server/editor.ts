import type { Redactor } from '../../privacy/redact.ts';
import type { EditorHandlers } from '../methods/editor-requests.ts';
import type { Diagnostic, Selection } from '../protocol/messages.ts';

/** All that the server knows of the editor. It returns things as they are; the server applies the privacy guard. */
export interface BridgeEditor {
  name: string;
  version: string;
  requests: EditorHandlers;
  /** The workspace's folders, as paths. */
  folders(): string[];
  /** The selection or caret in the file that the user last worked in, while that file is open. */
  selection(): EditorSelection | undefined;
  /** Of one file, or of all open ones. */
  diagnostics(file?: string): Iterable<Diagnostic>;
  /** The text of a file's buffer, if it has unsaved changes. */
  unsavedText(file: string): string | undefined;
  /** Makes a buffer with unsaved changes show the file again. */
  reload(file: string): Promise<void>;
  /** Shows an editable diff until the user decides. `decided` is a decision that the user makes elsewhere. */
  review(diff: Diff, decided: Promise<boolean>): Promise<Verdict>;
  /** Returns a function that ends the subscription. */
  subscribe(listener: (event: EditorEvent) => void): () => void;
}

/** With the text on either side, by which a secret is recognised when only its value is selected. */
export type EditorSelection = Selection & { before: string; after: string };

export function redactSelection(
  { before, after, text, ...place }: EditorSelection,
  redact: Redactor['redact'],
): Selection {
  return { ...place, text: text && redact(before + text + after, [before.length, before.length + text.length]) };
}

export type EditorEvent = { kind: 'selection' | 'editors' | 'folders' } | { kind: 'diagnostics'; uris: string[] };

/** Both texts have LF line ends. */
export interface Diff {
  file: string;
  title: string;
  before: string;
  after: string;
}

export type Verdict = { accepted: true; text: string } | { accepted: false; reason?: string };
