import type { FileChange } from '../../common/run/changes.ts';
import { ROLE_INFO } from '../../common/run/roles.ts';
import { routeTitle } from '../../common/routes/routes.ts';
import type { Member } from '../../common/run/staff.ts';
import { checkBadge, workTasks, type Run, type Task } from '../../common/run/state.ts';
import { fenced, paragraphs } from '../../common/text/text.ts';

/** Text from users and agents must not turn into links, images or HTML in whatever shows the record. */
const inline = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>!|#&]/g, '\\$&');

const fileList = (files: readonly FileChange[]): string =>
  files.map(({ path, change, added, removed }) => `- ${inline(path)}: ${change}, +${added} −${removed}`).join('\n');

/** A Markdown record of who changed what and why. */
export function exportRun(run: Run, staff: readonly Member[]): string {
  const facts = [
    `Started: ${new Date(run.startedAt).toISOString()}`,
    `Status: ${run.status}`,
    run.demo && 'Made with the scripted demo, not a model',
    run.proposal && `Proposal: revision ${run.proposal.revision}, tree ${run.proposal.tree}`,
    `Check: ${checkBadge(run)}${run.check ? ` (${inline(run.check.command)})` : ''}`,
    run.usage.tokens !== undefined && `Tokens: ${run.usage.tokens}`,
    run.usage.costUsd !== undefined && `Cost: $${run.usage.costUsd.toFixed(2)}`,
  ];
  const outcome = run.error ?? run.report;
  return `${paragraphs(
    `# Run ${run.id}`,
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    '## Request',
    ...[run.request, ...(run.followUps ?? [])].map((request) => fenced(request)),
    outcome && `## Outcome\n\n${fenced(outcome)}`,
    run.proposal && `## Files\n\n${fileList(run.proposal.files)}`,
    ...workTasks(run).map((task) => taskSection(task, staff)),
    run.notes.length > 0 && `## Notes\n\n${run.notes.map(({ text }) => `- ${inline(text)}`).join('\n')}`,
  )}\n`;
}

function taskSection(task: Task, staff: readonly Member[]): string {
  const author = staff.find(({ id }) => id === task.memberId)?.name ?? ROLE_INFO[task.role].title;
  const said = task.error ?? task.result?.summary;
  return paragraphs(
    `## ${inline(task.title)}`,
    `${inline(author)}${task.route ? ` (${routeTitle(task.route)})` : ''}: ${task.status}.`,
    task.prompt && `Asked:\n\n${fenced(task.prompt)}`,
    ...(task.messages ?? []).map((message) => `Told:\n\n${fenced(message)}`),
    said && `Result:\n\n${fenced(said)}`,
    task.result && fileList(task.result.files),
  );
}
