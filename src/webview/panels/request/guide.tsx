import { useRef, type ReactNode } from 'react';
import { openMember, runCommand, sendRequest, show } from '../../app/actions.ts';
import { liveRun, useInfo, useOffice } from '../../app/store.ts';
import { Mascot } from '../../art/mascot.tsx';
import { Button, usePlace } from '../parts/controls.tsx';
import { nextStep, type Step, type StepAction } from './next-step.ts';

function perform(action: StepAction): unknown {
  if ('place' in action) return show(action.place, action.runId);
  if ('command' in action) return runCommand(action.command, action.runId);
  if ('memberId' in action) return openMember(action.memberId);
  return sendRequest(action.request, []);
}

/** Gomi Guide names the next useful step. It is also how a screen reader hears that the run has moved on. */
export function Guide(): ReactNode {
  const state = useOffice((office) => office.state);
  const run = useOffice(liveRun);
  const staffingDemo = useOffice((office) => office.staffingDemo);
  const info = useInfo();
  const card = useRef<HTMLElement>(null);
  usePlace('guide', () => card.current);
  if (!info) return null;
  const step: Step = staffingDemo ? { text: `Staffing demo: ${staffingDemo}` } : nextStep(state, info, run);
  const { text, action, stage } = step;
  const newcomer = !Object.values(state.runs).some(({ appliedAt }) => appliedAt !== undefined);
  return (
    <section className="card done guide" aria-label="Gomi Guide" tabIndex={-1} ref={card}>
      <div className="who">
        <Mascot size={30} />
        <strong>Gomi Guide</strong>
        {newcomer && stage && <small>Step {stage} of 4</small>}
      </div>
      <p role="status">{text}</p>
      {action && (
        <Button kind={'request' in action ? 'primary' : 'link'} onPress={() => perform(action)}>
          {action.label}
        </Button>
      )}
    </section>
  );
}
