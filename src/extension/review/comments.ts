import * as vscode from 'vscode';
import { plural } from '../../common/text/text.ts';
import type { Engines } from '../folders/engines.ts';
import { registerCommands } from '../window/messages.ts';
import { addressOf, SCHEMES } from './addresses.ts';
import type { HunkArgument } from './hunks.ts';
import { belongsTo, mention, newest, reviewAt, saveEdits, type Review } from './review.ts';

/** Comments that are written but not yet sent. */
export interface Comments {
  pending(review: Review): number;
  send(review: Review): Promise<void>;
}

interface Draft {
  uri: string;
  line: number;
  text: string;
}

const DRAFTS = 'gomi.commentDrafts.v1';

export function registerComments(context: vscode.ExtensionContext, engines: Engines): Comments {
  const controller = vscode.comments.createCommentController('gomi', 'Gomi review');
  controller.options = { placeHolder: 'What should the author change here?' };
  controller.commentingRangeProvider = {
    provideCommentingRanges: ({ uri, lineCount }) =>
      uri.scheme === SCHEMES.proposal ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
  };
  const texts = new Map<vscode.CommentThread, string>();
  const lineOf = (thread: vscode.CommentThread): number => thread.range?.start.line ?? 0;
  const threadsOf = (review: Review): vscode.CommentThread[] =>
    [...texts.keys()].filter(({ uri }) => belongsTo(addressOf(uri), review));

  function store(): void {
    const drafts = [...texts].map(([thread, text]): Draft => ({
      uri: thread.uri.toString(),
      line: lineOf(thread),
      text,
    }));
    void context.workspaceState.update(DRAFTS, drafts);
    void vscode.commands.executeCommand('setContext', 'gomi.hasComments', drafts.length > 0);
  }

  function add({ thread, text }: vscode.CommentReply): void {
    if (!text.trim()) return;
    texts.set(thread, text);
    thread.comments = [
      { body: text, mode: vscode.CommentMode.Preview, author: { name: 'You' }, label: 'Not sent yet' },
    ];
    thread.label = 'For the author of this line';
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    store();
  }

  function remove(threads: vscode.CommentThread[]): void {
    for (const thread of threads) {
      texts.delete(thread);
      thread.dispose();
    }
    store();
  }

  async function send(review: Review): Promise<void> {
    await saveEdits(review);
    const threads = threadsOf(review);
    if (threads.length === 0)
      throw new Error('There is no comment to send. Press + beside a proposed line to write one.');
    const comments = threads.map((thread) => ({
      path: addressOf(thread.uri).path,
      line: lineOf(thread) + 1,
      text: texts.get(thread) ?? '',
    }));
    await review.engine.call('proposal.comment', { ...newest(review), comments });
    remove(threads);
    mention(`Sent ${plural(comments.length, 'comment')}. The review will show the next revision.`);
  }

  async function begin(argument?: Partial<HunkArgument>): Promise<void> {
    const uri = argument?.modifiedUri?.toString();
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
    if (editor && argument?.hunk) {
      const line = Math.max(0, Math.min(argument.hunk.newStart, editor.document.lineCount) - 1);
      editor.selection = new vscode.Selection(line, 0, line, 0);
    }
    await vscode.commands.executeCommand('workbench.action.addComment');
  }

  for (const { uri, line, text } of context.workspaceState.get<Draft[]>(DRAFTS, [])) {
    add({
      thread: controller.createCommentThread(vscode.Uri.parse(uri), new vscode.Range(line, 0, line, 0), []),
      text,
    });
  }
  registerCommands(context, {
    'gomi.comment': begin,
    'gomi.keepComment': add,
    'gomi.deleteComment': (thread: vscode.CommentThread) => remove([thread]),
    async 'gomi.sendComment'(reply: vscode.CommentReply) {
      add(reply);
      await send(await reviewAt(engines, addressOf(reply.thread.uri)));
    },
  });
  context.subscriptions.push(
    controller,
    engines.each((engine) => {
      const folder = engine.folder.uri.fsPath;
      const onEvents = engine.onEvents((events) => {
        for (const { type, runId } of events) {
          if (type === 'proposal.applied' || type === 'proposal.rejected') remove(threadsOf({ engine, folder, runId }));
        }
      });
      context.subscriptions.push(onEvents);
    }),
  );
  return { pending: (review) => threadsOf(review).length, send };
}
