import { Moon, Sun, UserMinus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ListedRoute } from '../../../common/protocol/set-up.ts';
import { COMMAND_ROUTE, type Route, routeTitle } from '../../../common/routes/routes.ts';
import { isHead, type Member } from '../../../common/run/staff.ts';
import { call, show } from '../../app/actions.ts';
import { useInfo } from '../../app/store.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Button } from '../parts/controls.tsx';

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
  const fallback = useInfo()?.routeLabel;
  const { value: routes = [] } = useLoaded(fallback ?? '', () => call('setUp.routes', {}));
  // The member's own is there before the list is, and also if it has been taken out of the settings.
  const own = member.route?.name;
  const choices: Pick<ListedRoute, 'name' | 'title' | 'model' | 'lacks'>[] =
    !own || routes.some((known) => known.name === own)
      ? routes
      : [
          ...routes,
          {
            name: own,
            title: routeTitle(own),
            lacks: routes.length > 0 ? 'It is no longer in your settings.' : undefined,
          },
        ];
  const [name, setName] = useState(member.name);
  const [instructions, setInstructions] = useState(member.instructions);
  const [routeName, setRouteName] = useState(member.route?.name ?? '');
  const lacks = choices.find((choice) => choice.name === routeName)?.lacks;
  const [command, setCommand] = useState(member.route?.command ?? '');
  const route: Route | null =
    routeName === COMMAND_ROUTE ? { name: routeName, command: command.trim() } : routeName ? { name: routeName } : null;
  const changed =
    name.trim() !== member.name ||
    instructions !== member.instructions ||
    JSON.stringify(route) !== JSON.stringify(member.route ?? null);
  const complete = name.trim() !== '' && (routeName !== COMMAND_ROUTE || command.trim() !== '');
  return (
    <div className="form">
      <label>
        Name
        <input maxLength={40} value={name} onChange={({ target }) => setName(target.value)} />
      </label>
      <label>
        Route
        <select value={routeName} onChange={({ target }) => setRouteName(target.value)}>
          <option value="">Default{fallback && `: ${fallback}`}</option>
          {choices.map((choice) => (
            <option key={choice.name} value={choice.name}>
              {choice.title}
              {choice.lacks ? ' (not set up)' : choice.model && ` (${choice.model})`}
            </option>
          ))}
        </select>
      </label>
      {lacks && (
        <p className="muted" role="status">
          {lacks}
        </p>
      )}
      <div className="buttons">
        <Button kind="link" onPress={() => show('set-up')}>
          Connect a model
        </Button>
      </div>
      {routeName === COMMAND_ROUTE && (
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
