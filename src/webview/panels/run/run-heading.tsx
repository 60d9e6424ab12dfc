import { useEffect, useState, type ReactNode } from 'react';
import { DEMO_ROUTE } from '../../../common/routes/routes.ts';
import { isActive, isReviewable, timeAtWork, type Run } from '../../../common/run/state.ts';
import { duration, excerpt, joined } from '../../../common/text/wording.ts';
import { remember } from '../../app/actions.ts';
import { surface, useInfo, useOffice, useOnScreen, useRun } from '../../app/store.ts';
import { StateIcon } from '../../art/state-icon.tsx';
import { Button, Pill } from '../parts/controls.tsx';
import { progressOf, RUN_STATES } from '../parts/names.ts';

export function DemoLabel(): ReactNode {
  return (
    <span title="A script plays the agents. No model is involved.">
      <Pill tone="quiet">Demo</Pill>
    </span>
  );
}

/** The request on show, how it stands, and the other runs that are open. */
export function RunHeading(): ReactNode {
  const run = useRun();
  const folder = useOffice((office) => office.surroundings.folder?.name);
  const demo = useInfo()?.defaultRoute.name === DEMO_ROUTE;
  return (
    <div className="run-heading">
      <p className="eyebrow">
        {run ? `Request ${run.id}` : folder} {(run ? run.demo : demo) && <DemoLabel />}
      </p>
      <h1>{run ? excerpt(run.request) : 'What shall we build?'}</h1>
      <p className="muted">{run ? <Standing run={run} /> : 'Nothing is written until you approve.'}</p>
      <OpenRuns />
    </div>
  );
}

function Standing({ run }: { run: Run }): ReactNode {
  const replayedAt = useOffice((office) => office.replay?.at);
  const busy = (run.status === 'planning' || run.status === 'working') && !run.paused && run.questions.length === 0;
  const now = useNow(useOnScreen(surface) && busy && replayedAt === undefined);
  const { name } = RUN_STATES[run.status];
  if (busy) return joined(`${name} for ${duration(timeAtWork(run, replayedAt ?? now))}`, progressOf(run));
  const paused = run.paused && isActive(run);
  return joined(paused ? 'Paused' : run.questions.length > 0 ? 'Waiting for your answer' : name, progressOf(run));
}

function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return undefined;
    const tick = (): void => setNow(Date.now());
    const timers = [setTimeout(tick), setInterval(tick, 1000)];
    return () => timers.forEach(clearTimeout);
  }, [ticking]);
  return now;
}

const MAX_OPEN_RUNS_SHOWN = 6;

function OpenRuns(): ReactNode {
  const runs = useOffice((office) => office.state.runs);
  const runId = useOffice((office) => office.memory.runId);
  const others = Object.values(runs).filter((run) => run.id !== runId && (isActive(run) || isReviewable(run)));
  if (others.length === 0) return null;
  return (
    <div className="buttons open-runs" role="group" aria-label="Other open runs">
      {others.slice(-MAX_OPEN_RUNS_SHOWN).map((run) => (
        <Button key={run.id} title={excerpt(run.request)} onPress={() => remember({ runId: run.id })}>
          <StateIcon state={RUN_STATES[run.status].icon} size={12} label={RUN_STATES[run.status].name} />
          Request {run.id}
        </Button>
      ))}
    </div>
  );
}
