import type { ReactNode } from 'react';
import { Composer } from '../panels/request/composer.tsx';
import { Guide } from '../panels/request/guide.tsx';
import { NeedsYou } from '../panels/request/needs-you.tsx';
import { ReplayBar } from '../panels/run/replay-bar.tsx';
import { RunHeading } from '../panels/run/run-heading.tsx';
import { Column, FolderButton, Record, Team, Tools, Work } from './columns.tsx';
import { Problem } from './problem.tsx';
import { Scene, useRecentEvents } from './scene.tsx';
import { useOffice, useOnScreen } from './store.ts';

/** The whole office in the side bar. Beside the office tab, it keeps only what the tab leaves to it. */
export function Pane(): ReactNode {
  const alone = !useOnScreen('tab');
  const visible = useOnScreen('pane');
  const replay = useOffice((office) => office.replay);
  const log = useRecentEvents();
  return (
    <div className="pane">
      <Column name="pane-body">
        <div className="pane-top" hidden={!alone}>
          <FolderButton />
          <RunHeading />
          <Scene log={log} compact visible={alone && visible} />
        </div>
        {!alone && <h1 className="unseen">Gomi</h1>}
        <NeedsYou />
        {alone && <Work />}
        {alone && <Record log={log} />}
        <Team />
        {alone && (
          <div className="section buttons">
            <Tools />
          </div>
        )}
      </Column>
      <div className="dock">
        <Problem />
        {replay ? <ReplayBar replay={replay} /> : <Guide />}
        {alone && <Composer />}
      </div>
    </div>
  );
}
