import { Clapperboard, Plus } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import { ROLE_INFO, ROLES, WORKER_ROLES } from '../../../common/run/roles.ts';
import { isAsleep, MAX_MEMBERS_PER_ROLE, type Member } from '../../../common/run/staff.ts';
import { isActive, type Run } from '../../../common/run/state.ts';
import { call, openMember, remember } from '../../app/actions.ts';
import { useOffice, useRun, useStaff } from '../../app/store.ts';
import { Avatar } from '../../art/avatar.tsx';
import { StateIcon } from '../../art/state-icon.tsx';
import { memberStatus, STATE_NAMES, type MemberState } from '../../scene/member-status.ts';
import { Button, Section } from '../parts/controls.tsx';
import { playStaffingDemo } from './staffing-demo.ts';

export function Roster(): ReactNode {
  const staff = useStaff();
  const run = useRun();
  const active = Object.values(useOffice((office) => office.state.runs)).filter(isActive);
  const busy = active.length > 0;
  const [hiring, setHiring] = useState(false);
  const awake = staff.filter(({ role }) => !isAsleep(staff, role)).length;
  const departments = ROLES.flatMap((role) => staff.filter((member) => member.role === role));
  return (
    <Section id="roster" title="Roster" aside={`${awake} of ${staff.length} awake`}>
      <ul className="roster" aria-label="Staff">
        {departments.map((member) => {
          return <MemberRow key={member.id} member={member} {...standingOf(member, staff, run, active)} />;
        })}
      </ul>
      <div className="buttons fill">
        <Button icon={Plus} aria-expanded={hiring} onPress={() => setHiring(!hiring)}>
          Hire
        </Button>
        <Button
          icon={Clapperboard}
          disabled={busy}
          title={
            busy ? 'Available when no run is under way' : 'Hires, sleeps, wakes and offboards, and leaves all as it was'
          }
          onPress={playStaffingDemo}
        >
          Staffing demo
        </Button>
      </div>
      {hiring && (
        <div className="buttons" role="group" aria-label="Hire into a department">
          {WORKER_ROLES.map((role) => (
            <Button
              key={role}
              disabled={staff.filter((member) => member.role === role).length >= MAX_MEMBERS_PER_ROLE}
              onPress={() => call('staff.hire', { role })}
            >
              <Avatar member={{ id: role, role }} size={16} />
              {ROLE_INFO[role].title}
            </Button>
          ))}
        </div>
      )}
    </Section>
  );
}

interface Standing {
  state: MemberState;
  text: string;
  /** The run that keeps them busy, where that is not the one on show. */
  elsewhere?: string;
}

const isBusy = ({ state }: Standing): boolean => state === 'working' || state === 'needs-you';

function standingOf(member: Member, staff: readonly Member[], shown: Run | undefined, active: Run[]): Standing {
  const { state, text } = memberStatus(member, staff, shown);
  if (isBusy({ state, text })) return { state, text };
  for (const run of active.filter(({ id }) => id !== shown?.id)) {
    const other = memberStatus(member, staff, run);
    if (isBusy(other)) return { state: other.state, text: `Request ${run.id}: ${other.text}`, elsewhere: run.id };
  }
  return { state, text };
}

const MemberRow = memo(function MemberRow(props: Standing & { member: Member }): ReactNode {
  const { member, state, text, elsewhere } = props;
  const open = (): void => {
    if (elsewhere !== undefined) remember({ runId: elsewhere });
    openMember(member.id);
  };
  return (
    <li data-state={state}>
      <Button kind="row" data-member={member.id} onPress={open}>
        <Avatar member={member} size={30} />
        <span className="lines">
          <strong>{member.name}</strong>
          <small>{text}</small>
        </span>
        <StateIcon state={state} label={text === STATE_NAMES[state] ? undefined : STATE_NAMES[state]} />
      </Button>
    </li>
  );
});
