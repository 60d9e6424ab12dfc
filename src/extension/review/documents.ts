import { hash } from 'node:crypto';
import * as vscode from 'vscode';
import { isDecided, isReviewable } from '../../common/run/state.ts';
import type { Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { reportingErrors } from '../window/messages.ts';
import { addressOf, SCHEMES, uriOf, type Address } from './addresses.ts';
import { notesOn } from './notes.ts';
import { newest, proposalOf, reviewAt, runOf, type Review } from './review.ts';
import { readText, readTextOrSummary } from './text.ts';

/** With this mark the editor reads and saves UTF-8, whatever its settings say. The file's own encoding is kept here. */
const forEditor = (text: string): Buffer => Buffer.from(`\uFEFF${text}`);
const fromEditor = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** The merge editor fills in its result by itself when it finds a conflict marker there. */
const UNMERGED = forEditor('<<<<<<< \n');

interface Content {
  bytes: Uint8Array;
  /** It only describes a file that is not text. */
  isSummary?: boolean;
}

const refuse = (): never => {
  throw vscode.FileSystemError.NoPermissions('Only the text of a proposed file can be changed here.');
};

/** Serves trees, proposals and notes to the editor as files, and keeps those that are open up to date. */
export function registerDocuments(context: vscode.ExtensionContext, engines: Engines): void {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  /** The editor reloads a file, and refuses to save over it, when its time changes: so that must follow the content. */
  const versions = new Map<string, { digest: string; mtime: number }>();
  const mergeResults = new Map<string, Uint8Array>();
  /** The editor asks for a file's size and its content at the same time. */
  const reading = new Map<string, Promise<Content>>();

  async function load(uri: vscode.Uri, review: Review, { path, tree, raw }: Address): Promise<Content> {
    if (uri.scheme === SCHEMES.merge) return { bytes: mergeResults.get(uri.toString()) ?? UNMERGED };
    if (uri.scheme === SCHEMES.notes) return { bytes: forEditor(await notesOn(review)) };
    const file = { tree: tree ?? proposalOf(review).tree, path };
    if (raw) return { bytes: Buffer.from((await review.engine.call('tree.read', file))?.base64 ?? '', 'base64') };
    const found = await readTextOrSummary(review, file.tree, path);
    return typeof found === 'string' ? { bytes: forEditor(found), isSummary: true } : { bytes: forEditor(found.text) };
  }

  async function read(uri: vscode.Uri): Promise<Content> {
    const address = addressOf(uri);
    const review = await reviewAt(engines, address);
    const key = `${uri.toString()} ${review.engine.state.seq}`;
    const content = reading.get(key) ?? load(uri, review, address).finally(() => reading.delete(key));
    reading.set(key, content);
    return content;
  }

  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changed.event,
    readFile: async (uri) => (await read(uri)).bytes,
    async stat(uri) {
      const { bytes: content, isSummary } = await read(uri);
      const digest = hash('sha1', content);
      let version = versions.get(uri.toString());
      if (version?.digest !== digest) versions.set(uri.toString(), (version = { digest, mtime: Date.now() }));
      const run = runOf(await reviewAt(engines, addressOf(uri)));
      const permissions = isSummary || isDecided(run) ? vscode.FilePermission.Readonly : undefined;
      return { type: vscode.FileType.File, ctime: 0, mtime: version.mtime, size: content.length, permissions };
    },
    async writeFile(uri, content) {
      if (uri.scheme === SCHEMES.merge) {
        mergeResults.set(uri.toString(), content);
        return;
      }
      const { path } = addressOf(uri);
      const review = await reviewAt(engines, addressOf(uri));
      if (!isReviewable(runOf(review))) throw new Error(`Run ${review.runId} is not waiting for review.`);
      const proposal = newest(review);
      const before = (await readText(review, proposal.tree, path)) ?? refuse();
      const bytes = await before.encode(fromEditor(content));
      await review.engine.call('proposal.edit', { ...proposal, path, base64: bytes.toString('base64') });
    },
    watch: () => ({ dispose() {} }),
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };

  /** The tree that each run's open documents were last told of. */
  const shown = new WeakMap<FolderEngine, Map<string, string>>();

  async function refresh(engine: FolderEngine): Promise<void> {
    const folder = engine.folder.uri.fsPath;
    const trees = shown.get(engine) ?? new Map<string, string>();
    shown.set(engine, trees);
    for (const { id: runId, proposal } of Object.values(engine.state.runs)) {
      const from = trees.get(runId);
      if (!proposal || from === proposal.tree) continue;
      trees.set(runId, proposal.tree);
      if (!from) continue;
      const files = await engine.call('tree.diff', { from, to: proposal.tree });
      const paths = files.flatMap((file) => (file.from ? [file.path, file.from] : [file.path]));
      const uris = [notesUri({ folder, runId }), ...paths.map((path) => uriOf('proposal', { folder, runId, path }))];
      changed.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
    }
  }

  const register = (scheme: string, isReadonly: boolean): vscode.Disposable =>
    vscode.workspace.registerFileSystemProvider(scheme, provider, { isCaseSensitive: true, isReadonly });
  context.subscriptions.push(
    changed,
    ...[SCHEMES.proposal, SCHEMES.merge].map((scheme) => register(scheme, false)),
    ...[SCHEMES.tree, SCHEMES.notes].map((scheme) => register(scheme, true)),
    engines.each((engine) => {
      const update = (): void => void reportingErrors(() => refresh(engine));
      context.subscriptions.push(engine.onEvents(update), engine.onStatus(update));
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => versions.delete(uri.toString())),
  );
}

export const notesUri = ({ folder, runId }: Omit<Address, 'path'>): vscode.Uri =>
  uriOf('notes', { folder, runId, path: 'Review notes (not a file)' });

export async function readDocument(uri: vscode.Uri): Promise<string> {
  return fromEditor(await vscode.workspace.fs.readFile(uri));
}
