import type { PlannedTask } from '../../../common/run/plan.ts';

/** One row of the plan's graph, which is drawn like a commit graph: a task's lane runs down to its last dependent. */
export interface LaneRow {
  lane: number;
  /** The lanes of the tasks that it depends on. */
  incoming: { lane: number; from: string }[];
  /** The lanes that go straight past it. */
  passing: { lane: number; from: string }[];
  /** Some later task depends on it. */
  outgoing: boolean;
}

/** The tasks must be in dependency order. */
export function layOutLanes(tasks: readonly Pick<PlannedTask, 'id' | 'dependsOn'>[]): LaneRow[] {
  const lastDependent = new Map(tasks.flatMap(({ dependsOn }, row) => dependsOn.map((id) => [id, row] as const)));
  let open: LaneRow['passing'] = [];
  return tasks.map(({ id, dependsOn }, row) => {
    const incoming = open.filter(({ from }) => dependsOn.includes(from));
    const passing = open.filter(({ from }) => lastDependent.get(from) !== row);
    const taken = new Set(passing.map(({ lane }) => lane));
    let lane = 0;
    while (taken.has(lane)) lane++;
    const outgoing = lastDependent.has(id);
    open = outgoing ? [...passing, { lane, from: id }] : passing;
    return { lane, incoming, passing, outgoing };
  });
}
