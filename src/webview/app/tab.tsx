import { PanelRightOpen, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { LAYOUTS, PANE_PLACES, type Layout, type Place } from '../../common/protocol/office-protocol.ts';
import { needsYou } from '../../common/run/state.ts';
import { Composer } from '../panels/request/composer.tsx';
import { Button } from '../panels/parts/controls.tsx';
import { Guide } from '../panels/request/guide.tsx';
import { NeedsYou } from '../panels/request/needs-you.tsx';
import { ReplayBar } from '../panels/run/replay-bar.tsx';
import { RunHeading } from '../panels/run/run-heading.tsx';
import { openMember, remember } from './actions.ts';
import { Column, FolderButton, Progress, Record, Results, Team, Tools, Work } from './columns.tsx';
import { Problem } from './problem.tsx';
import { Scene, useRecentEvents } from './scene.tsx';
import { useOffice, useOnScreen } from './store.ts';

const LAYOUT_NAMES: Record<Layout, string> = { standard: 'Standard', expanded: 'Expanded', full: 'Full Office' };

/**
 * Standard is the scene with the run beside it. Expanded gives the panels two columns, so that all are in view at
 * once. Full Office is the scene alone, with the panels in a drawer.
 */
export function Tab(): ReactNode {
  const layout = useOffice((office) => office.memory.layout);
  const replay = useOffice((office) => office.replay);
  const waiting = useOffice((office) => needsYou(office.state).length);
  const alone = !useOnScreen('pane');
  const visible = useOnScreen('tab');
  const log = useRecentEvents();
  const [drawer, setDrawer] = useDrawer();
  const full = layout === 'full';
  const expanded = layout === 'expanded';

  return (
    <div className={`tab ${layout}`}>
      <div className="stage">
        <div className="stage-head">
          <RunHeading />
          <div className="buttons stage-tools">
            <FolderButton />
            <Tools />
            <div className="segments" role="group" aria-label="Layout">
              {LAYOUTS.map((name) => (
                <Button
                  key={name}
                  kind="bare"
                  aria-pressed={name === layout}
                  onPress={() => remember({ layout: name })}
                >
                  {LAYOUT_NAMES[name]}
                </Button>
              ))}
            </div>
            {full && (
              <Button icon={drawer ? X : PanelRightOpen} aria-expanded={drawer} onPress={() => setDrawer(!drawer)}>
                Panels {waiting > 0 && <span className="badge">{waiting}</span>}
              </Button>
            )}
          </div>
        </div>
        <Scene log={log} compact={false} visible={visible} />
      </div>
      <div className="dock">
        <Problem />
        {replay ? <ReplayBar replay={replay} /> : alone && <Guide />}
        <Composer />
      </div>
      {(!full || drawer) && (
        <Column name="side">
          {alone && <NeedsYou />}
          {expanded ? <Progress log={log} /> : <Work />}
          {!expanded && <Record log={log} />}
          {!expanded && alone && <Team />}
        </Column>
      )}
      {expanded && (
        <div className="column second">
          <Results />
          {alone && <Team />}
        </div>
      )}
    </div>
  );
}

/** Full Office's drawer, which also opens for whatever is asked for in it. */
function useDrawer(): [boolean, (open: boolean) => void] {
  const [open, setOpen] = useState(false);
  useEffect(
    () =>
      useOffice.subscribe(({ desk, wanted, surfaces, memory }, before) => {
        const elsewhere: Place[] = ['composer', 'guide', ...(surfaces.includes('pane') ? PANE_PLACES : [])];
        const asked =
          (desk && desk !== before.desk) || (wanted && wanted !== before.wanted && !elsewhere.includes(wanted));
        if (memory.layout !== before.memory.layout) setOpen(false);
        else if (asked) setOpen(true);
      }),
    [],
  );
  return [
    open,
    (next) => {
      setOpen(next);
      openMember(undefined);
    },
  ];
}
