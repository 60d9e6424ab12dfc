import type { RunEvent } from '../common/run/events.ts';
import type { Plan } from '../common/run/plan.ts';
import { ROLE_INFO } from '../common/run/roles.ts';
import type { Run } from '../common/run/state.ts';
import { head, plural } from '../common/text/text.ts';

/** The line that an event adds to the terminal, if any. `run` includes the event. */
export function progressLine(event: RunEvent, run: Run): string | undefined {
  const task = 'taskId' in event ? run.tasks.find(({ id }) => id === event.taskId) : undefined;
  const who = task ? ROLE_INFO[task.role].title : '';
  switch (event.type) {
    case 'run.started':
      return `Run ${run.id}${event.demo ? ' (demo: scripted, no model)' : ''}`;
    case 'plan.proposed':
      return planText(event.plan);
    case 'task.started':
      return `▸ ${who}: ${task?.title}`;
    case 'agent.tool':
      return event.status === 'running' ? `  ${who}: ${head(event.title.replace(/\s+/g, ' '), 100)}` : undefined;
    case 'note.added':
      return event.note.importance === 'high' ? `  Finding: ${event.note.text}` : undefined;
    case 'task.finished':
      return `✓ ${who}: ${task?.title}${event.result.files.length > 0 ? ` (${plural(event.result.files.length, 'file')})` : ''}`;
    case 'task.failed':
      return `✗ ${who}: ${task?.title}: ${event.error}`;
    case 'check.started':
      return `▸ Check: ${event.command}`;
    case 'check.finished':
      return {
        passed: '✓ Check passed',
        failed: '✗ Check failed',
        'failed-before': '✗ Check fails with or without this change',
      }[event.result.status];
    default:
      return undefined;
  }
}

function planText({ summary, tasks, criteria = [] }: Plan): string {
  const lines = tasks.map(
    ({ id, role, title, dependsOn }) =>
      `  ${id}: ${title} (${ROLE_INFO[role].title}${dependsOn.length > 0 ? `, after ${dependsOn.join(', ')}` : ''})`,
  );
  return [`Plan: ${summary}`.trim(), ...lines, ...criteria.map((criterion) => `  Done when: ${criterion}`)].join('\n');
}
