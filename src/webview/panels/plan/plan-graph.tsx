import { PencilLine } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { inDependencyOrder } from '../../../common/run/plan.ts';
import type { Task } from '../../../common/run/state.ts';
import { joined } from '../../../common/text/wording.ts';
import { useStaff } from '../../app/store.ts';
import { Avatar } from '../../art/avatar.tsx';
import { StateIcon, type IconState } from '../../art/state-icon.tsx';
import { Button, Pill, type Tone } from '../parts/controls.tsx';
import { ownerOf } from '../parts/names.ts';
import { layOutLanes, type LaneRow } from './plan-lanes.ts';

export type GraphTask = Pick<Task, 'id' | 'role' | 'title' | 'dependsOn' | 'memberId'>;

export const TASK_STATES: Partial<Record<IconState, { name: string; tone: Tone }>> = {
  queued: { name: 'Queued', tone: 'quiet' },
  blocked: { name: 'Blocked', tone: 'failed' },
  working: { name: 'Working', tone: 'working' },
  'needs-you': { name: 'Needs you', tone: 'needs' },
  done: { name: 'Done', tone: 'done' },
  failed: { name: 'Failed', tone: 'failed' },
  skipped: { name: 'Skipped', tone: 'quiet' },
  asleep: { name: 'Asleep', tone: 'quiet' },
};

const NODE_Y = 15;
const LANE_WIDTH = 13;
const MAX_GRAPH_WIDTH = 48;

interface PlanGraphProps<T> {
  tasks: readonly T[];
  stateOf: (task: T) => IconState;
  /** What opens under a task. */
  detail: (task: T) => ReactNode;
  /** The task that is open at first. */
  opened?: string;
  editable?: boolean;
}

export function PlanGraph<T extends GraphTask>({
  tasks,
  stateOf,
  detail,
  opened,
  editable,
}: PlanGraphProps<T>): ReactNode {
  const staff = useStaff();
  const [openId, setOpenId] = useState(opened);
  const ordered = inDependencyOrder(tasks);
  const rows = layOutLanes(ordered);
  const numbers = new Map(ordered.map(({ id }, index) => [id, index + 1]));
  const states = new Map(ordered.map((task) => [task.id, stateOf(task)]));
  const lastLane = Math.max(0, ...rows.map(({ lane }) => lane));
  const spacing = Math.min(LANE_WIDTH, MAX_GRAPH_WIDTH / Math.max(1, lastLane));
  const x = (lane: number): number => 9 + lane * spacing;

  return (
    <ol className="plan" aria-label="Tasks">
      {ordered.map((task, index) => {
        const row = rows[index] as LaneRow;
        const state = states.get(task.id) ?? 'queued';
        const owner = ownerOf(staff, task);
        const after = task.dependsOn.map((id) => numbers.get(id) ?? 0).sort((a, b) => a - b);
        const open = task.id === openId;
        const label = TASK_STATES[state];
        const colour = (id: string): string => `lane ${TASK_STATES[states.get(id) ?? 'queued']?.tone ?? 'quiet'}`;
        return (
          <li key={task.id} className="task" data-state={state}>
            <div className="lanes" style={{ width: x(lastLane) + 9 }}>
              <svg aria-hidden>
                {row.passing.map(({ lane, from }) => (
                  <line key={from} className={colour(from)} x1={x(lane)} x2={x(lane)} y2="100%" />
                ))}
                {row.incoming.map(({ lane, from }) => (
                  <path key={from} className={colour(from)} d={bend(x(lane), x(row.lane))} />
                ))}
                {row.outgoing && (
                  <line className={colour(task.id)} x1={x(row.lane)} x2={x(row.lane)} y1={NODE_Y + 7} y2="100%" />
                )}
              </svg>
              <span className="node" style={{ left: x(row.lane) - 8, top: NODE_Y - 8 }}>
                <StateIcon state={state} size={16} />
              </span>
            </div>
            <div className="task-body">
              <Button kind="row" aria-expanded={open} onPress={() => setOpenId(open ? undefined : task.id)}>
                <span className="number">{index + 1}</span>
                <span className="lines">
                  <span className="task-title">{task.title || 'Untitled task'}</span>
                  <small>
                    <Avatar member={owner} size={14} />
                    {joined(owner.name, after.length > 0 && `after ${after.join(', ')}`)}
                  </small>
                </span>
                {editable && state === 'queued' ? (
                  <PencilLine className="muted" size={13} aria-hidden />
                ) : (
                  label && <Pill tone={label.tone}>{label.name}</Pill>
                )}
              </Button>
              {open && <div className="task-detail">{detail(task)}</div>}
            </div>
          </li>
        );
      })}
    </ol>
  );
}

/** From the top of one lane to the node in another. */
function bend(from: number, to: number): string {
  if (from === to) return `M${from} 0V${NODE_Y - 7}`;
  const turn = Math.sign(to - from) * Math.min(7, Math.abs(to - from));
  return `M${from} 0V${NODE_Y - 7}q0 7 ${turn} 7H${to}`;
}
