import { hash } from 'node:crypto';
import * as vscode from 'vscode';
import type { FileChange } from '../../common/run/changes.ts';
import { isReviewable } from '../../common/run/state.ts';
import type { Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { notify, reportingErrors } from '../window/messages.ts';
import { allTabs } from '../window/open-files.ts';
import { addressOf, isReviewUri, SCHEMES, uriOf } from './addresses.ts';
import { notesUri } from './documents.ts';
import { notesOn, PART_FILES } from './notes.ts';
import { newest, proposalOf, runOf, type Review } from './review.ts';
import { partIn, partLabel, titleIn } from './tab-labels.ts';

interface Entry {
  originalUri?: vscode.Uri;
  modifiedUri?: vscode.Uri;
}

/** The review's tabs: native multi-file diffs that follow their run. */
export interface ReviewTabs {
  open(review: Review): Promise<void>;
  /** Of a proposal that is shown in parts. */
  openNextPart(review: Review): Promise<void>;
  /** What has changed since the user's last look. */
  openChanges(review: Review): Promise<void>;
  /** The review that the user is looking at, with the file that has the cursor. */
  active(): Review | undefined;
  /** Settles when the active tab shows the newest proposal, and the engine knows that. */
  settled(): Promise<void>;
}

/** A tab is known by its label alone, so that names the run and the folder. */
function titleOf({ engine: { folder }, runId }: Review, kind: 'Review' | 'Changes'): string {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const name = folders.filter((other) => other.name === folder.name).length > 1 ? folder.uri.fsPath : folder.name;
  return `${kind}: run ${runId} of ${name}`;
}

const hasTitle = ({ label }: vscode.Tab, title: string): boolean => titleIn(label) === title;
const partsOf = (review: Review): number => Math.max(1, Math.ceil(proposalOf(review).files.length / PART_FILES));

const tabsOf = (review: Review): vscode.Tab[] =>
  allTabs().filter((tab) => hasTitle(tab, titleOf(review, 'Review')) || hasTitle(tab, titleOf(review, 'Changes')));
const activeTab = (): vscode.Tab | undefined => vscode.window.tabGroups.activeTabGroup.activeTab;

function entriesOf({ folder, runId }: Review, files: FileChange[], base: string, tree?: string): Entry[] {
  return files.map(({ path, from, change }) => ({
    originalUri: change === 'added' ? undefined : uriOf('tree', { folder, runId, path: from ?? path, tree: base }),
    modifiedUri: change === 'deleted' ? undefined : uriOf(tree ? 'tree' : 'proposal', { folder, runId, path, tree }),
  }));
}

function pathOf({ modifiedUri, originalUri }: Entry): string | undefined {
  const uri = modifiedUri ?? originalUri;
  return uri && addressOf(uri).path;
}
const digestOf = (entries: Entry[]): string =>
  hash('sha1', entries.map(({ originalUri, modifiedUri }) => [originalUri, modifiedUri].join(' ')).join('\n'));

/** A multi-file diff cannot change its list of files, so another list gets a new tab in place of the old one. */
async function showDiff(review: Review, title: string, resources: Entry[], part = ''): Promise<void> {
  const { folder, runId, path } = review;
  const modifiedUri = resources.find((entry) => path && pathOf(entry) === path)?.modifiedUri;
  // Unlike `vscode.changes`, this form of the command finds a tab that is already open, and can scroll to a file.
  await vscode.commands.executeCommand('_workbench.openMultiDiffEditor', {
    title: title + part,
    resources,
    multiDiffSourceUri: uriOf('review', { folder, runId, path: '', tree: digestOf(resources) }),
    reveal: modifiedUri && { modifiedUri },
  });
  const shown = activeTab();
  if (!shown || !hasTitle(shown, title)) return;
  // Otherwise the next file that the user opens would take its place.
  if (shown.isPreview) await vscode.commands.executeCommand('workbench.action.keepEditor');
  await vscode.window.tabGroups.close(
    shown.group.tabs.filter((tab) => !tab.isActive && hasTitle(tab, title)),
    true,
  );
}

async function markViewed(review: Review, tree: string): Promise<void> {
  const run = runOf(review);
  if (!isReviewable(run) || run.proposal.tree !== tree || run.viewedTree === tree) return;
  await review.engine.call('proposal.view', { runId: run.id, tree });
}

export function registerTabs(context: vscode.ExtensionContext, engines: Engines): ReviewTabs {
  const known = new Set<FolderEngine>();
  /** By title: the revision and the list of files that were last shown. */
  const shown = new Map<string, { revision: number; entries: Entry[] }>();
  let queue = Promise.resolve();
  const inTurn = (work: () => Promise<void>): Promise<void> => {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  };

  function reviewIn(tab: vscode.Tab | undefined, kind: 'Review' | 'Changes'): Review | undefined {
    const runId = /^\w+: run (\S+) of /.exec(tab?.label ?? '')?.[1];
    if (!tab || !runId) return undefined;
    return [...known]
      .map((engine) => ({ engine, folder: engine.folder.uri.fsPath, runId }))
      .find((review) => review.engine.state.runs[runId]?.proposal && hasTitle(tab, titleOf(review, kind)));
  }

  function active(): Review | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const address = uri && isReviewUri(uri) ? addressOf(uri) : undefined;
    const path = uri?.scheme === SCHEMES.notes ? undefined : address?.path;
    const review = reviewIn(activeTab(), 'Review') ?? reviewIn(activeTab(), 'Changes');
    if (review) return { ...review, path };
    const engine = [...known].find(({ folder }) => folder.uri.fsPath === address?.folder);
    return address && engine && { engine, folder: address.folder, runId: address.runId, path };
  }

  async function show(review: Review, onlyIfStillActive: boolean): Promise<void> {
    const { base, tree, files, revision } = proposalOf(review);
    const title = titleOf(review, 'Review');
    const index = files.findIndex(({ path }) => path === review.path);
    const open = allTabs().find((tab) => hasTitle(tab, title));
    const part = index < 0 ? Math.min(partIn(open?.label), partsOf(review) - 1) : Math.floor(index / PART_FILES);
    const label = partLabel(part, partsOf(review));
    const notes = part === 0 && (await notesOn(review)) ? [{ modifiedUri: notesUri(review) }] : [];
    const entries = [...notes, ...entriesOf(review, files.slice(part * PART_FILES, (part + 1) * PART_FILES), base)];
    const before = shown.get(title)?.entries ?? [];
    if (!onlyIfStillActive) {
      await showDiff(review, title, entries, label);
    } else if (digestOf(before) !== digestOf(entries)) {
      if (reviewIn(activeTab(), 'Review')?.runId !== review.runId) return;
      // Stay where the user was: at the file that came back, or the one after the file that went.
      const moved = entries.findIndex((entry, index) => pathOf(entry) !== pathOf(before[index] ?? {}));
      const next = before.length > 0 ? entries[moved] : undefined;
      await showDiff({ ...review, path: next && pathOf(next) }, title, entries, label);
    }
    shown.set(title, { revision, entries });
    await markViewed(review, tree);
  }

  async function follow(): Promise<void> {
    const current = active();
    const run = current?.engine.state.runs[current.runId];
    await vscode.commands.executeCommand('setContext', 'gomi.reviewing', run !== undefined && isReviewable(run));
    const review = reviewIn(activeTab(), 'Review');
    const hasNextPart = review !== undefined && partIn(activeTab()?.label) + 1 < partsOf(review);
    await vscode.commands.executeCommand('setContext', 'gomi.hasNextPart', hasNextPart);
    if (!review) return;
    if (shown.get(titleOf(review, 'Review'))?.revision !== proposalOf(review).revision) await show(review, true);
    else await markViewed(review, newest(review).tree);
  }
  // If this fails, a newer revision or connection is on its way, and the proposal stays unviewed until then.
  const settled = (): Promise<void> => inTurn(follow).catch(() => {});

  async function openChanges(review: Review): Promise<void> {
    const { tree } = proposalOf(review);
    const { viewedTree, previouslyViewedTree } = runOf(review);
    const from = viewedTree === tree ? previouslyViewedTree : viewedTree;
    const files = from ? await review.engine.call('tree.diff', { from, to: tree }) : [];
    if (!from || files.length > PART_FILES) return show(review, false);
    await showDiff(review, titleOf(review, 'Changes'), entriesOf(review, files, from, tree));
    await markViewed(review, tree);
  }

  const tabs: ReviewTabs = {
    open: (review) => inTurn(() => show(review, false)),
    openNextPart: (review) =>
      tabs.open({ ...review, path: proposalOf(review).files[(partIn(activeTab()?.label) + 1) * PART_FILES]?.path }),
    openChanges: (review) => inTurn(() => openChanges(review)),
    active,
    settled,
  };

  function onRunEvent(review: Review, type: string): void {
    const open = tabsOf(review);
    if (type === 'proposal.applied' || type === 'proposal.rejected') {
      void reportingErrors(() => vscode.window.tabGroups.close(open));
    } else if (type === 'run.offered' && open.length > 0) {
      notify('info', `Run ${review.runId} has a new revision.`, {
        'Show What Changed': () => tabs.openChanges(review),
      });
    }
  }

  context.subscriptions.push(
    vscode.window.tabGroups.onDidChangeTabs(settled),
    vscode.window.tabGroups.onDidChangeTabGroups(settled),
    vscode.window.onDidChangeActiveTextEditor(settled),
    engines.each((engine) => {
      known.add(engine);
      const folder = engine.folder.uri.fsPath;
      context.subscriptions.push(
        engine.onStatus(settled),
        engine.onEvents((events) => {
          const relevant = events.filter(({ type }) => /^(proposal|run)\.|^task\.(added|retried|skipped)/.test(type));
          for (const { runId, type } of relevant) if (runId) onRunEvent({ engine, folder, runId }, type);
          if (relevant.length > 0) void settled();
        }),
      );
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(({ removed }) => {
      for (const engine of known)
        if (removed.some(({ uri }) => uri.fsPath === engine.folder.uri.fsPath)) known.delete(engine);
    }),
  );
  return tabs;
}
