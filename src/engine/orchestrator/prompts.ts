import type { Attachment } from '../../common/protocol/engine-api.ts';
import { ROLE_INFO, WORKER_ROLES } from '../../common/run/roles.ts';
import { isAsleep } from '../../common/run/staff.ts';
import { chosenCheck, workTasks, type Run, type Task, type WorkspaceState } from '../../common/run/state.ts';
import { bulleted, fenced, head, paragraphs } from '../../common/text/text.ts';

const MAX_LISTED_FILES = 300;
const MAX_EARLIER_RUNS = 5;
const MAX_DIFF_CHARS = 60_000;

function requestOf(run: Run, attachments: readonly Attachment[]): string {
  return paragraphs(
    `The user's request:\n${run.request}`,
    ...(run.followUps ?? []).map((request) => `After seeing the work so far, the user asked:\n${request}`),
    ...attachments.map((attachment) => {
      if (attachment.kind === 'file') return `The user points to ${attachment.path}.`;
      return attachment.kind === 'text' && `The user attached ${attachment.label}:\n${fenced(attachment.text)}`;
    }),
  );
}

function earlierRuns(state: WorkspaceState, run: Run): string[] {
  const earlier: string[] = [];
  for (
    let before = state.runs[run.follows ?? ''];
    before && earlier.length < MAX_EARLIER_RUNS;
    before = state.runs[before.follows ?? '']
  ) {
    earlier.unshift(
      `"${head(before.request, 1000)}" (${before.status}): ${head(before.report ?? before.error ?? '', 2000)}`,
    );
  }
  return earlier;
}

const outcomeOf = (task: Task): string =>
  `${task.title} (${ROLE_INFO[task.role].title}, ${task.status}): ${head(task.error ?? task.result?.summary ?? '', 4000)}`;

const doneTasks = (run: Run): Task[] => workTasks(run).filter(({ status }) => status === 'done');

function undoneWork(run: Run, ids: readonly string[]): string {
  const undone = run.tasks.filter(({ id }) => ids.includes(id));
  return paragraphs(
    bulleted(
      'These tasks failed, or could not start. Nothing of theirs is in your copy:',
      undone.map((task) => `${outcomeOf(task)}\n  It was asked: ${head(task.prompt, 4000)}`),
    ),
    'Plan only what is left, in a way that avoids the failure. If no plan can, as with a refused key, answer with what the user should do.',
  );
}

export function planningPrompt(
  state: WorkspaceState,
  run: Run,
  brief: {
    attachments: readonly Attachment[];
    files: readonly string[];
    feedback?: string;
    replaces?: readonly string[];
  },
): string {
  const roles = WORKER_ROLES.filter((role) => !isAsleep(state.staff, role));
  const nearest = brief.files.toSorted((a, b) => a.split('/').length - b.split('/').length).slice(0, MAX_LISTED_FILES);
  const shown =
    nearest.length < brief.files.length ? `${nearest.length} of the project's ${brief.files.length}` : "The project's";
  return paragraphs(
    bulleted('Earlier in this conversation:', earlierRuns(state, run)),
    requestOf(run, brief.attachments),
    run.proposal && bulleted('Already done, and in your copy of the project:', doneTasks(run).map(outcomeOf)),
    brief.replaces && undoneWork(run, brief.replaces),
    brief.feedback !== undefined &&
      `The user turned down this plan:\n${JSON.stringify(run.plan)}\nTheir reason: ${brief.feedback || 'none given'}`,
    `${shown} files:\n${nearest.sort().join('\n')}`,
    bulleted(
      'Plan the work for these roles:',
      roles.map((role) => `${role}: ${ROLE_INFO[role].duty}`),
    ),
    'End your turn with one JSON object and nothing after it:\n' +
      '{"summary": "the approach, in a sentence", "criteria": ["what must be true of the merged work"], "tasks": [{"id": "short-name", "role": "one of the roles", "title": "a few words", ' +
      '"prompt": "what to do, in which files, and how to tell that it is done", "dependsOn": ["ids"]}]}\n' +
      'If nothing needs to change, as for a question: {"answer": "your answer, in Markdown"}',
  );
}

export function taskPrompt(state: WorkspaceState, run: Run, task: Task, attachments: readonly Attachment[]): string {
  // It shows how this project's tests are started, as through its virtual environment. The first run is still asking.
  const check = chosenCheck(run, state.settings) ?? run.questions.find(({ kind }) => kind === 'check')?.suggestion;
  const others = workTasks(run).filter(({ id }) => id !== task.id);
  const before = others.filter(({ id, status }) => task.dependsOn.includes(id) && status === 'done');
  const beside = others.filter(({ status }) => status === 'queued' || status === 'working');
  return paragraphs(
    requestOf(run, attachments),
    bulleted('Done before you, and in your copy:', before.map(outcomeOf)),
    bulleted(
      'Colleagues do these in their own copies, so leave them alone:',
      beside.slice(0, 30).map(({ title }) => title),
    ),
    bulleted('The merged work will be reviewed against these:', run.plan?.criteria ?? []),
    check && `Gomi will run this on the merged work. Run only the part that concerns your task:\n${fenced(check)}`,
    `Your task (${task.id}): ${task.title}`,
    task.prompt,
  );
}

const mergedChange = (patch: string): string =>
  `The merged change, which is in your copy:\n${fenced(head(patch, MAX_DIFF_CHARS), 'diff')}`;

export function reviewPrompt(run: Run, criteria: readonly string[], patch: string): string {
  return paragraphs(
    requestOf(run, []),
    mergedChange(patch),
    `Review it against these criteria. Read and run what you need to; whatever you write is thrown away.\n${criteria.map((criterion, index) => `${index + 1}. ${criterion}`).join('\n')}`,
    'End your turn with one JSON object that has a verdict for each, and nothing after it:\n' +
      '{"verdicts": [{"criterion": 1, "met": true, "reason": "the evidence, or what is missing and in which file"}]}',
  );
}

export function reportPrompt(run: Run, patch: string, facts: string): string {
  return paragraphs(
    requestOf(run, []),
    bulleted('What the team says that it did:', workTasks(run).map(outcomeOf)),
    mergedChange(patch),
    `The user will see this below your report:\n${facts}`,
    'Write the final report for the user, in a few lines of Markdown: what changed and why, and anything that they asked for and did not get.',
  );
}
