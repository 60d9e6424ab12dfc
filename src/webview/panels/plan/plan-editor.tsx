import { Check, Plus, RefreshCw, Trash2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { create } from 'zustand';
import { MAX_TASKS } from '../../../common/run/limits.ts';
import { inDependencyOrder, type Plan, type PlannedTask } from '../../../common/run/plan.ts';
import { ROLE_INFO, WORKER_ROLES, type WorkerRole } from '../../../common/run/roles.ts';
import { isAsleep } from '../../../common/run/staff.ts';
import { call } from '../../app/actions.ts';
import { useOffice, useStaff } from '../../app/store.ts';
import { Button, Reply } from '../parts/controls.tsx';
import { CriteriaEditor, withoutBlanks } from './criteria.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { PlanGraph } from './plan-graph.tsx';

/** Edits of plans that are not yet accepted. They outlive the editor, which goes when the user looks elsewhere. */
const useEdits = create<Record<string, Plan | undefined>>(() => ({}));

/** The CEO's plan before it starts: the user accepts it, changes it first, or asks for another. */
export function PlanEditor({ runId, proposed }: { runId: string; proposed: Plan }): ReactNode {
  const staff = useStaff();
  const folder = useOffice((office) => office.surroundings.folder?.path);
  const key = JSON.stringify([folder, runId, proposed]);
  const edited = useEdits((edits) => edits[key]);
  const [added, setAdded] = useState<string>();
  const [declining, setDeclining] = useState(false);
  const plan = edited ?? proposed;
  const setPlan = (next: Plan | undefined): void => useEdits.setState({ [key]: next });
  const setTasks = (tasks: PlannedTask[]): void => setPlan({ ...plan, tasks });

  const add = (): void => {
    let number = plan.tasks.length + 1;
    while (plan.tasks.some(({ id }) => id === `task-${number}`)) number++;
    const role = WORKER_ROLES.find((role) => !ROLE_INFO[role].readOnly && !isAsleep(staff, role)) ?? 'backend';
    setTasks([...plan.tasks, { id: `task-${number}`, role, title: '', prompt: '', dependsOn: [] }]);
    setAdded(`task-${number}`);
  };
  const accept = async (): Promise<void> => {
    if (plan.tasks.some(({ title }) => !title.trim()))
      throw new Error('A task has no title. Give it one, or remove it.');
    await call('plan.accept', { runId, plan: edited && { ...edited, criteria: withoutBlanks(edited.criteria ?? []) } });
    setPlan(undefined);
  };

  return (
    <>
      {plan.summary && <Markdown text={plan.summary} />}
      <PlanGraph
        key={added}
        editable
        opened={added}
        tasks={plan.tasks}
        stateOf={({ role }) => (isAsleep(staff, role) ? 'asleep' : 'queued')}
        detail={(task) => <TaskForm task={task} tasks={plan.tasks} onChange={setTasks} />}
      />
      <div className="buttons">
        <Button kind="link" icon={Plus} disabled={plan.tasks.length >= MAX_TASKS} onPress={add}>
          Add task
        </Button>
        {edited && (
          <Button kind="link" icon={Undo2} onPress={() => setPlan(undefined)}>
            Discard edits
          </Button>
        )}
      </div>
      {proposed.criteria && proposed.criteria.length > 0 && (
        <CriteriaEditor lines={plan.criteria ?? []} onChange={(criteria) => setPlan({ ...plan, criteria })} />
      )}
      <div className="decision">
        <div className="buttons fill">
          <Button kind="primary" icon={Check} disabled={plan.tasks.length === 0} onPress={accept}>
            Accept plan
          </Button>
          <Button icon={RefreshCw} aria-expanded={declining} onPress={() => setDeclining(!declining)}>
            Another plan
          </Button>
        </div>
        {declining && (
          <Reply
            optional
            label="What should be different?"
            action="Ask the CEO"
            onSend={(feedback) => call('plan.decline', { runId, feedback })}
          />
        )}
      </div>
    </>
  );
}

interface TaskFormProps {
  task: PlannedTask;
  tasks: PlannedTask[];
  onChange: (tasks: PlannedTask[]) => void;
}

function TaskForm({ task, tasks, onChange }: TaskFormProps): ReactNode {
  const staff = useStaff();
  const change = (fields: Partial<PlannedTask>): void =>
    onChange(tasks.map((other) => (other === task ? { ...task, ...fields } : other)));
  // A task cannot wait for one that waits for it.
  const downstream = new Set([task.id]);
  for (const { id, dependsOn } of inDependencyOrder(tasks)) {
    if (dependsOn.some((other) => downstream.has(other))) downstream.add(id);
  }
  const candidates = tasks.filter(({ id }) => !downstream.has(id));
  const remove = (): void => {
    // Its dependents inherit its dependencies, so the order of the rest is kept.
    const bridged = (ids: string[]): string[] => [
      ...new Set(ids.flatMap((id) => (id === task.id ? task.dependsOn : id))),
    ];
    onChange(
      tasks.filter((other) => other !== task).map((other) => ({ ...other, dependsOn: bridged(other.dependsOn) })),
    );
  };
  return (
    <div className="form">
      <label>
        Title
        <input maxLength={500} value={task.title} onChange={({ target }) => change({ title: target.value })} />
      </label>
      <label>
        Department
        <select value={task.role} onChange={({ target }) => change({ role: target.value as WorkerRole })}>
          {WORKER_ROLES.map((role) => (
            <option key={role} value={role} disabled={isAsleep(staff, role)}>
              {ROLE_INFO[role].title}
              {isAsleep(staff, role) && ' (asleep)'}
            </option>
          ))}
        </select>
      </label>
      <label>
        Instructions
        <textarea value={task.prompt} onChange={({ target }) => change({ prompt: target.value })} />
      </label>
      {candidates.length > 0 && (
        <fieldset>
          <legend>Starts after</legend>
          {candidates.map(({ id, title }) => (
            <label key={id} className="choice">
              <input
                type="checkbox"
                checked={task.dependsOn.includes(id)}
                onChange={({ target }) =>
                  change({
                    dependsOn: target.checked
                      ? [...task.dependsOn, id]
                      : task.dependsOn.filter((other) => other !== id),
                  })
                }
              />
              {title || 'Untitled task'}
            </label>
          ))}
        </fieldset>
      )}
      <Button kind="failed" icon={Trash2} onPress={remove}>
        Remove task
      </Button>
    </div>
  );
}
