import { ROLE_INFO } from '../../common/run/roles.ts';
import { isHead, MAX_MEMBERS_PER_ROLE, type Member } from '../../common/run/staff.ts';
import type { EventLog } from '../log/event-log.ts';
import { chooseRoute } from '../policy/admission.ts';
import type { Handlers } from '../server/handlers.ts';

export function staffHandlers(log: EventLog): Handlers<'staff.hire' | 'staff.offboard' | 'staff.change'> {
  const staff = (): readonly Member[] => log.state().staff;
  const save = (members: Member[]): void => log.appendToWorkspace({ type: 'staff.changed', staff: members });
  const find = (memberId: string): Member => {
    const member = staff().find(({ id }) => id === memberId);
    if (!member) throw new Error(`Nobody on the staff has the id "${memberId}".`);
    return member;
  };

  return {
    'staff.hire'({ role, name }) {
      const { title } = ROLE_INFO[role];
      let number = 2;
      while (staff().some(({ id }) => id === `${role}-${number}`)) number++;
      if (number > MAX_MEMBERS_PER_ROLE)
        throw new Error(`The ${title} room is full: it has ${MAX_MEMBERS_PER_ROLE} desks.`);
      const hire = { ...find(role), id: `${role}-${number}`, name: name ?? `${title} ${number}`, asleep: false };
      save([...staff(), hire]);
      return { memberId: hire.id };
    },

    'staff.offboard'({ memberId }) {
      const member = find(memberId);
      if (isHead(member)) throw new Error(`${member.name} heads a department and stays. Send them to sleep instead.`);
      const tasks = Object.values(log.state().runs).flatMap((run) => run.tasks);
      const task = tasks.find(({ status, memberId: id }) => status === 'working' && id === memberId);
      if (task) throw new Error(`${member.name} is working on "${task.title}". Let it finish, or stop it first.`);
      save(staff().filter((other) => other !== member));
    },

    'staff.change'({ memberId, route, ...change }, { env }) {
      const member = find(memberId);
      if (change.asleep && member.role === 'ceo') throw new Error('The CEO cannot sleep: every request needs a plan.');
      if (change.asleep && !isHead(member))
        throw new Error(`Only a department's head sleeps. Offboard ${member.name} instead.`);
      if (route && route.name !== member.route?.name) chooseRoute(route, env);
      const changed = { ...member, ...change, route: route === undefined ? member.route : (route ?? undefined) };
      save(staff().map((other) => (other === member ? changed : other)));
    },
  };
}
