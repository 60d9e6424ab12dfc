// The tasks that the review gives back to the agents.
import type { WorkerRole } from '../../common/run/roles.ts';
import type { Task } from '../../common/run/state.ts';
import { fenced, head, paragraphs, plural } from '../../common/text/text.ts';
import type { Changes } from '../changes/changes.ts';
import type { Landing } from '../changes/landing/landing.ts';
import { toText } from '../../merge/lines.ts';
import { authorsOf, changeTo, hunksOf } from './hunks.ts';
import type { OpenRun } from './proposal.ts';
import type { FollowUp } from './review-context.ts';

interface Comment {
  path: string;
  line: number;
  text: string;
}

const roleOf = (task?: Task): WorkerRole => (task && task.role !== 'ceo' ? task.role : 'backend');

const recall = (task?: Task): string | undefined => task && `Your task was "${task.title}": ${head(task.prompt, 4000)}`;

/** One task for each author, with the comments on their lines. A comment on another line goes to the nearest author. */
export async function commentTasks(changes: Changes, run: OpenRun, comments: readonly Comment[]): Promise<FollowUp[]> {
  const byAuthor = new Map<Task | undefined, string[]>();
  for (const [path, onFile] of Map.groupBy(comments, (comment) => comment.path)) {
    const file = changeTo(run, path);
    const hunks = (await hunksOf(changes, run, file)).filter(({ taskIds }) => taskIds.length > 0);
    const content = toText(await changes.readText(run.proposal.tree, file.path));
    for (const { line, text } of onFile) {
      const distance = ({ newStart, newLines }: (typeof hunks)[number]): number =>
        Math.max(newStart - line, line - (newStart + newLines - 1), 0);
      const id = hunks.toSorted((a, b) => distance(a) - distance(b))[0]?.taskIds.at(-1);
      const author = run.tasks.find((task) => task.id === id) ?? authorsOf(run, file).at(-1)?.task;
      const raw = content?.lines[line - 1];
      const quoted = raw && (content.units === 'bytes' ? Buffer.from(raw, 'latin1').toString() : raw);
      const entry = paragraphs(`${file.path}, line ${line}:`, quoted && fenced(head(quoted.trimEnd(), 500)), text);
      byAuthor.set(author, [...(byAuthor.get(author) ?? []), entry]);
    }
  }
  return [...byAuthor].map(([author, entries]) => ({
    origin: 'review',
    role: roleOf(author),
    title: `Answer ${plural(entries.length, 'review comment')}`,
    prompt: paragraphs(
      recall(author),
      'The user has reviewed the proposal, which is in your copy. Change it as these comments ask, and leave the rest.',
      ...entries,
    ),
  }));
}

export function reworkTask(run: OpenRun, { current, tree, conflicts }: Landing): FollowUp {
  const author = conflicts.flatMap((conflict) => authorsOf(run, conflict).slice(-1))[0]?.task;
  return {
    origin: 'conflict',
    role: roleOf(author),
    title: "Redo the change on the user's newer files",
    prompt: paragraphs(
      recall(author),
      'The user has changed the same places since. Your copy holds both sides: between conflict markers in text, and otherwise with your version as NAME~theirs. "ours" is the user, and "theirs" is the proposal.',
      conflicts.map(({ reason }) => `- ${reason}`).join('\n'),
      'Keep all that the user meant, and make your change on top of it. Remove every marker and every ~ours or ~theirs file. Where a path is taken by a file that you cannot see, do not create it.',
    ),
    rework: { base: current, tree, taskIds: run.proposal.taskIds, paths: conflicts.map(({ path }) => path) },
  };
}
