import { Pause, Play, ScrollText } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { isAsleep, type Member } from '../../../common/run/staff.ts';
import { isActive, isBlocked, workTasks, type Run, type Task } from '../../../common/run/state.ts';
import { plural } from '../../../common/text/text.ts';
import { duration, excerpt, joined, usageText } from '../../../common/text/wording.ts';
import { call, openMember } from '../../app/actions.ts';
import { useOffice, useReplaying, useRun, useStaff } from '../../app/store.ts';
import { Avatar } from '../../art/avatar.tsx';
import { StateIcon, type IconState } from '../../art/state-icon.tsx';
import { Button, Capped, Section } from '../parts/controls.tsx';
import { Criteria } from './criteria.tsx';
import { HowItGoes } from './how-it-goes.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { CEO, progressOf } from '../parts/names.ts';
import { PlanEditor } from './plan-editor.tsx';
import { PlanGraph, TASK_STATES, type GraphTask } from './plan-graph.tsx';
import { TaskControls } from '../parts/task-controls.tsx';

export function PlanSection(): ReactNode {
  const run = useRun();
  const replaying = useReplaying();
  const newcomer = useOffice((office) => Object.keys(office.state.runs).length === 0);
  const waiting = <p className="muted">Send a request. The CEO’s plan appears here for you to accept.</p>;
  return (
    <Section
      id="plan"
      place="plan"
      title={newcomer ? 'How it works' : 'Plan'}
      aside={run && progressOf(run)}
      actions={run && isActive(run) && !replaying && <RunControls run={run} />}
    >
      {run ? <PlanBody run={run} /> : newcomer ? <HowItGoes /> : waiting}
    </Section>
  );
}

function RunControls({ run: { id: runId, paused, status } }: { run: Run }): ReactNode {
  return (
    <>
      {status === 'working' && (
        <Button
          className="small"
          icon={paused ? Play : Pause}
          title={paused ? undefined : 'Start no new task. Those under way finish.'}
          onPress={() => call(paused ? 'run.resume' : 'run.pause', { runId })}
        >
          {paused ? 'Resume' : 'Pause'}
        </Button>
      )}
      <Button className="small" label="Cancel run" onPress={() => call('run.cancel', { runId })}>
        Cancel
      </Button>
    </>
  );
}

function stateOf(staff: readonly Member[], run: Run, task: Task): IconState {
  if (run.questions.some(({ taskId }) => taskId === task.id)) return 'needs-you';
  if (task.status !== 'queued') return task.status;
  if (isBlocked(run, task)) return 'blocked';
  return isActive(run) && isAsleep(staff, task.role) ? 'asleep' : 'queued';
}

function PlanBody({ run }: { run: Run }): ReactNode {
  const staff = useStaff();
  const replaying = useReplaying();
  const tasks = workTasks(run);
  if (run.status === 'awaiting-plan' && run.plan) {
    if (!replaying) {
      const replaced = tasks.filter(({ id }) => run.replaces?.includes(id));
      return (
        <>
          {replaced.length > 0 && (
            <div className="card notice failed">
              <strong>This plan takes over from what did not finish</strong>
              <Capped items={replaced} first={3} className="bullets" label="Unfinished tasks">
                {({ id, title, error }) => <li key={id}>{error ? `${title}: ${excerpt(error)}` : title}</li>}
              </Capped>
            </div>
          )}
          <PlanEditor key={run.id} runId={run.id} proposed={run.plan} />
        </>
      );
    }
    return (
      <PlanGraph tasks={run.plan.tasks} stateOf={() => 'queued'} detail={({ prompt }) => <Markdown text={prompt} />} />
    );
  }
  if (run.status === 'planning') {
    const doing = run.tasks.find(({ status }) => status === 'working')?.doing;
    return (
      <div className="card">
        <div className="who">
          <Avatar member={CEO} size={30} />
          <span className="lines">
            <strong>The CEO is planning</strong>
            {doing && <small>{doing}</small>}
          </span>
          <StateIcon state="working" />
        </div>
      </div>
    );
  }
  if (tasks.length === 0) return <p className="muted">This request has no tasks.</p>;
  const rows = tasks.map((task): Row => {
    const { id, role, title, dependsOn, memberId } = task;
    return { id, role, title, dependsOn, memberId, state: stateOf(staff, run, task) };
  });
  return (
    <>
      <LiveGraph key={run.id} rows={rows} />
      <Criteria
        criteria={run.plan?.criteria ?? []}
        verdicts={run.review?.tree === run.proposal?.tree ? run.review?.verdicts : undefined}
      />
    </>
  );
}

type Row = GraphTask & { state: IconState };

/** Tool calls change a task many times a second, and change nothing that the graph shows. */
const LiveGraph = memo(
  function LiveGraph({ rows }: { rows: Row[] }): ReactNode {
    return (
      <>
        <div className="progress" aria-hidden>
          {rows.map(({ id, state }) => (
            <span key={id} className={TASK_STATES[state]?.tone} />
          ))}
        </div>
        <PlanGraph tasks={rows} stateOf={({ state }) => state} detail={({ id }) => <TaskDetail taskId={id} />} />
      </>
    );
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

function TaskDetail({ taskId }: { taskId: string }): ReactNode {
  const staff = useStaff();
  const run = useRun();
  const task = run?.tasks.find(({ id }) => id === taskId);
  if (!run || !task) return null;
  const { result, startedAt, endedAt, memberId } = task;
  const present = staff.some(({ id }) => id === memberId);
  const facts = joined(
    task.status === 'working' && task.doing && excerpt(task.doing, 80),
    result && `${plural(result.files.length, 'file')} changed`,
    startedAt !== undefined && endedAt !== undefined && duration(endedAt - startedAt),
    usageText(task.usage),
  );
  return (
    <>
      {task.error ? (
        <p className="verbatim text-failed">{task.error}</p>
      ) : (
        <Markdown text={result?.summary ?? task.prompt} />
      )}
      {facts && <small>{facts}</small>}
      <TaskControls run={run} task={task} />
      {present && (
        <Button kind="link" icon={ScrollText} onPress={() => openMember(memberId, task.id)}>
          Transcript
        </Button>
      )}
    </>
  );
}
