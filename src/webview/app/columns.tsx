// The groups of panels that the pane and the tab arrange.
import { FolderOpen, PlugZap, Settings, SquareTerminal } from 'lucide-react';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import { isActive, isReviewable } from '../../common/run/state.ts';
import { Activity } from '../panels/run/activity.tsx';
import { Button } from '../panels/parts/controls.tsx';
import { Conversation, Outcome } from '../panels/run/conversation.tsx';
import { MemberDesk } from '../panels/staff/member-desk.tsx';
import { Notes } from '../panels/notes/notes.tsx';
import { PlanSection } from '../panels/plan/plan.tsx';
import { ProposalSection } from '../panels/proposal/proposal.tsx';
import { Roster } from '../panels/staff/roster.tsx';
import { Runs } from '../panels/run/runs.tsx';
import { SetUpPage, useSetUpOpen } from '../panels/set-up/set-up.tsx';
import { runCommand, show } from './actions.ts';
import type { RunLog } from './run-log.ts';
import { liveRun, surface, useOffice, useRun } from './store.ts';

/** The run on show. Whichever of the plan and the proposal is the matter at hand comes first. */
export function Work(): ReactNode {
  const run = useRun();
  const parts = [<PlanSection key="plan" />, <ProposalSection key="proposal" />];
  return (
    <>
      <Outcome />
      {run && !isActive(run) ? parts.toReversed() : parts}
    </>
  );
}

/** What has been said and done in the run on show, and the other runs. */
export function Record({ log }: { log: RunLog }): ReactNode {
  return (
    <>
      <Conversation />
      <Activity log={log} />
      <Runs />
    </>
  );
}

/** Expanded's two columns, so that the plan and the proposal are in view together. */
export function Progress({ log }: { log: RunLog }): ReactNode {
  return (
    <>
      <PlanSection />
      <Activity log={log} />
    </>
  );
}

export function Results(): ReactNode {
  return (
    <>
      <Outcome />
      <ProposalSection />
      <Conversation />
      <Runs />
    </>
  );
}

export function Team(): ReactNode {
  return (
    <>
      <Roster />
      <Notes />
    </>
  );
}

/** A scrolling column. An open desk covers it, and it is found as it was left when the desk closes. */
export function Column({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const desk = useOffice((office) => office.desk);
  const member = useOffice((office) => office.state.staff.find(({ id }) => id === office.desk?.memberId));
  const column = useRef<HTMLDivElement>(null);
  const settingUp = useSetUpOpen();
  const runId = useOffice((office) => office.memory.runId);
  const shared = useOffice((office) => office.surfaces.length > 1);
  // Another run, or the other page coming or going, makes it a different column.
  useLayoutEffect(() => {
    column.current?.scrollTo({ top: 0 });
  }, [runId, shared]);
  // The diff covers the office tab, and the decision goes on in the pane.
  const reviewing = useOffice((office) => {
    const run = liveRun(office);
    return run !== undefined && isReviewable(run) && run.viewedTree !== undefined;
  });
  useLayoutEffect(() => {
    if (reviewing && surface === 'pane') column.current?.querySelector('.section-proposal')?.scrollIntoView();
  }, [reviewing, runId, shared]);
  return (
    <div className={`stack ${name}`}>
      <div className="column" ref={column} tabIndex={-1} inert={member !== undefined || settingUp}>
        {children}
      </div>
      {settingUp && !member && <SetUpPage />}
      {member && <MemberDesk key={`${member.id} ${desk?.taskId}`} member={member} taskId={desk?.taskId} />}
    </div>
  );
}

export function FolderButton(): ReactNode {
  const { folder, multiRoot } = useOffice((office) => office.surroundings);
  return (
    multiRoot && (
      <Button
        icon={FolderOpen}
        title="Choose the folder that Gomi works in"
        onPress={() => runCommand('gomi.pickFolder')}
      >
        {folder?.name}
      </Button>
    )
  );
}

export function Tools(): ReactNode {
  return (
    <>
      <Button kind="bare" icon={PlugZap} label="Connect a model" onPress={() => show('set-up')} />
      <Button
        kind="bare"
        icon={SquareTerminal}
        label="Open OMP in the terminal"
        onPress={() => runCommand('gomi.openOmp')}
      />
      <Button
        kind="bare"
        icon={Settings}
        label="Workspace settings"
        onPress={() => runCommand('gomi.workspaceSettings')}
      />
    </>
  );
}
