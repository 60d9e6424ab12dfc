import { FileText, Rewind } from 'lucide-react';
import type { ReactNode } from 'react';
import { isActive } from '../../../common/run/state.ts';
import { excerpt, joined } from '../../../common/text/wording.ts';
import { remember, runCommand } from '../../app/actions.ts';
import { startReplay } from '../../app/replay.ts';
import { useOffice } from '../../app/store.ts';
import { StateIcon } from '../../art/state-icon.tsx';
import { Button, Capped, Section } from '../parts/controls.tsx';
import { dayAndTime, RUN_STATES } from '../parts/names.ts';

export function Runs(): ReactNode {
  const runs = Object.values(useOffice((office) => office.state.runs)).reverse();
  const selected = useOffice((office) => office.memory.runId);
  if (runs.length === 0) return null;
  return (
    <Section id="runs" title="Runs" aside={runs.length}>
      <Capped items={runs} first={5} className="runs" label="Runs, newest first">
        {(run) => (
          <li key={run.id}>
            <Button kind="row" aria-current={run.id === selected} onPress={() => remember({ runId: run.id })}>
              <StateIcon state={RUN_STATES[run.status].icon} />
              <span className="lines">
                <span>{excerpt(run.request)}</span>
                <small>
                  {joined(run.id, RUN_STATES[run.status].name, run.demo && 'Demo', dayAndTime(run.startedAt))}
                </small>
              </span>
            </Button>
            {!isActive(run) && (
              <Button
                kind="bare"
                icon={Rewind}
                label={`Replay request ${run.id}`}
                onPress={() => startReplay(run.id)}
              />
            )}
            <Button
              kind="bare"
              icon={FileText}
              label={`Export request ${run.id} as Markdown`}
              onPress={() => runCommand('gomi.exportRun', run.id)}
            />
          </li>
        )}
      </Capped>
    </Section>
  );
}
