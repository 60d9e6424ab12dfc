import { Clapperboard, Plus } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import { ROLE_INFO, ROLES, WORKER_ROLES } from '../../common/roles.ts';
import { isAsleep, MAX_MEMBERS_PER_ROLE, type Member } from '../../common/staff.ts';
import { isActive } from '../../common/state.ts';
import { call, openMember } from '../app/actions.ts';
import { useOffice, useRun, useStaff } from '../app/store.ts';
import { Avatar } from '../art/avatar.tsx';
import { StateIcon } from '../art/state-icon.tsx';
import { memberStatus, STATE_NAMES, type MemberState } from '../office/member-status.ts';
import { Button, Section } from './controls.tsx';
import { playStaffingDemo } from './staffing-demo.ts';

export function Roster(): ReactNode {
  const staff = useStaff();
  const run = useRun();
  const busy = useOffice((office) => Object.values(office.state.runs).some(isActive));
  const [hiring, setHiring] = useState(false);
  const awake = staff.filter(({ role }) => !isAsleep(staff, role)).length;
  const departments = ROLES.flatMap((role) => staff.filter((member) => member.role === role));
  return (
    <Section id="roster" title="Roster" aside={`${awake} of ${staff.length} awake`}>
      <ul className="roster" aria-label="Staff">
        {departments.map((member) => {
          const { state, text } = memberStatus(member, staff, run);
          return <MemberRow key={member.id} member={member} state={state} text={text} />;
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

const MemberRow = memo(function MemberRow(props: { member: Member; state: MemberState; text: string }): ReactNode {
  const { member, state, text } = props;
  return (
    <li data-state={state}>
      <Button kind="row" data-member={member.id} onPress={() => openMember(member.id)}>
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
