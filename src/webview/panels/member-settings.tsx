import { Moon, Sun, UserMinus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ROUTE_TITLES, type Route, type RouteName } from '../../common/routes.ts';
import { isHead, type Member } from '../../common/staff.ts';
import { call } from '../app/actions.ts';
import { useInfo } from '../app/store.ts';
import { Button } from './controls.tsx';

export function StaffingButton({ member }: { member: Member }): ReactNode {
  const { id: memberId, asleep } = member;
  if (member.role === 'ceo') return null;
  return isHead(member) ? (
    <Button icon={asleep ? Sun : Moon} onPress={() => call('staff.change', { memberId, asleep: !asleep })}>
      {asleep ? 'Wake' : 'Sleep'}
    </Button>
  ) : (
    <Button kind="failed" icon={UserMinus} onPress={() => call('staff.offboard', { memberId })}>
      Offboard
    </Button>
  );
}

export function MemberSettings({ member }: { member: Member }): ReactNode {
  const fallback = useInfo()?.defaultRoute.name;
  const [name, setName] = useState(member.name);
  const [instructions, setInstructions] = useState(member.instructions);
  const [routeName, setRouteName] = useState<RouteName>(member.route?.name ?? '');
  const [command, setCommand] = useState(member.route?.command ?? '');
  const route: Route | null =
    routeName === 'command' ? { name: routeName, command: command.trim() } : routeName ? { name: routeName } : null;
  const changed =
    name.trim() !== member.name ||
    instructions !== member.instructions ||
    JSON.stringify(route) !== JSON.stringify(member.route ?? null);
  const complete = name.trim() !== '' && (routeName !== 'command' || command.trim() !== '');
  return (
    <div className="form">
      <label>
        Name
        <input maxLength={40} value={name} onChange={({ target }) => setName(target.value)} />
      </label>
      <label>
        Route
        <select value={routeName} onChange={({ target }) => setRouteName(target.value)}>
          <option value="">Default{fallback && `: ${ROUTE_TITLES[fallback]}`}</option>
          {Object.entries(ROUTE_TITLES).map(([value, title]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </select>
      </label>
      {routeName === 'command' && (
        <label>
          Command
          <input
            className="code"
            spellCheck={false}
            placeholder="Gets the prompt on standard input"
            value={command}
            onChange={({ target }) => setCommand(target.value)}
          />
        </label>
      )}
      <label>
        Standing instructions
        <textarea
          placeholder="Added to each of this member’s tasks"
          value={instructions}
          onChange={({ target }) => setInstructions(target.value)}
        />
      </label>
      <Button
        disabled={!changed || !complete}
        onPress={() => call('staff.change', { memberId: member.id, name, instructions, route })}
      >
        {changed ? 'Save' : 'Saved'}
      </Button>
    </div>
  );
}
