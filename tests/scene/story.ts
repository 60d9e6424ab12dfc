import type { Activity, RunEvent, RunEventBody } from '../../src/common/run/events.ts';
import type { PlannedTask } from '../../src/common/run/plan.ts';
import { reduceRun } from '../../src/common/run/reducer.ts';
import { WORKER_ROLES, type WorkerRole } from '../../src/common/run/roles.ts';
import { FOUNDING_STAFF, type Member } from '../../src/common/run/staff.ts';
import type { Run } from '../../src/common/run/state.ts';

// Short ways to write the events of a run.

export interface Log {
  run?: Run;
  events: RunEvent[];
}

export function extended(log: Log, bodies: readonly RunEventBody[]): Log {
  const last = log.events.at(-1)?.seq ?? 0;
  const fresh = bodies.map((body, index): RunEvent => {
    const seq = last + index + 1;
    return { ...body, seq, at: Date.UTC(2027, 0, 1, 14, 30) + seq * 5, runId: '1' };
  });
  return { run: fresh.reduce(reduceRun, log.run), events: [...log.events, ...fresh] };
}

export const logOf = (...bodies: RunEventBody[]): Log => extended({ events: [] }, bodies);

export const task = (id: string, role: WorkerRole, ...dependsOn: string[]): PlannedTask => ({
  id,
  role,
  dependsOn,
  title: `Build the ${id}`,
  prompt: '',
});

export const planned = (...tasks: PlannedTask[]): RunEventBody[] => [
  {
    type: 'run.started',
    request: 'Add sign-in',
    attachments: [],
    origin: 'ide',
    demo: false,
    confinement: 'none',
    options: {},
  },
  { type: 'plan.accepted', plan: { summary: '', tasks } },
];

export const started = (taskId: string, memberId: string): RunEventBody => ({
  type: 'task.started',
  taskId,
  memberId,
  route: 'demo-runtime',
});

export const finished = (taskId: string): RunEventBody => ({
  type: 'task.finished',
  taskId,
  result: { base: 'a', tree: 'b', summary: '', files: [], leftOut: [], warnings: [] },
});

export const failed = (taskId: string, error = 'The agent stopped.'): RunEventBody => ({
  type: 'task.failed',
  taskId,
  error,
});

export const uses = (taskId: string, activity: Activity): RunEventBody => ({
  type: 'agent.tool',
  taskId,
  activity,
  callId: 'call',
  title: activity,
  status: 'running',
});

export const asks = (taskId?: string): RunEventBody => ({
  type: 'question.asked',
  question: { id: `about ${taskId}`, kind: taskId ? 'agent' : 'check', taskId, text: 'Which one?', options: [] },
});

export const notes = (
  memberId: string,
  text: string,
  importance: 'low' | 'high',
  ...files: string[]
): RunEventBody => ({
  type: 'note.added',
  note: { id: text, taskId: '', memberId, text, importance, files },
});

/** The founders, and hires shared out among the departments. */
export function staffOf(count: number): Member[] {
  const rounds = [2, 3, 4, 5].flatMap((number) =>
    WORKER_ROLES.map((role) => ({
      id: `${role}-${number}`,
      role,
      name: `${role} ${number}`,
      instructions: '',
      asleep: false,
    })),
  );
  return [...FOUNDING_STAFF, ...rounds].slice(0, count);
}

export const withSleeper = (role: WorkerRole, staff = FOUNDING_STAFF): Member[] =>
  staff.map((member) => ({ ...member, asleep: member.id === role }));
