// The set-up page: what was found on this machine, and the way from there to a model that has answered.
import { ArrowLeft, FileJson, KeyRound, RotateCw, ShieldCheck } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { RouteStatus, SetUp } from '../../../common/protocol/set-up.ts';
import { joined } from '../../../common/text/wording.ts';
import { call, runCommand } from '../../app/actions.ts';
import { surface, useInfo, useOffice, useOnScreen } from '../../app/store.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Button, Pill, usePlace, type Tone } from '../parts/controls.tsx';
import { RouteForm } from './set-up-route.tsx';
import './set-up.css';

/** Whether the page covers this column. Beside the pane, the tab leaves it to that. */
export function useSetUpOpen(): boolean {
  const isHere = !useOnScreen('pane') || surface === 'pane';
  usePlace(isHere ? 'set-up' : undefined, () => {
    useOffice.setState({ settingUp: true });
    return null;
  });
  return useOffice((office) => office.settingUp === true) && isHere;
}

const STATES: Record<RouteStatus['state'], { label: string; tone: Tone; rank: number }> = {
  connected: { label: 'Connected', tone: 'done', rank: 0 },
  found: { label: 'Found', tone: 'working', rank: 1 },
  missing: { label: 'Not set up', tone: 'quiet', rank: 2 },
  blocked: { label: 'Not allowed', tone: 'failed', rank: 3 },
};

const close = (): void => useOffice.setState({ settingUp: false });

export function SetUpPage(): ReactNode {
  const [round, setRound] = useState(0);
  const refresh = (): void => setRound((before) => before + 1);
  const { value: setUp, error } = useLoaded(`${round} ${useInfo()?.routeLabel}`, () => call('setUp.status', {}));
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (document.hasFocus()) back.current?.focus();
  }, []);
  return (
    <section className="desk set-up" aria-label="Connect a model" onKeyDown={({ key }) => key === 'Escape' && close()}>
      <div className="who desk-head">
        <Button ref={back} kind="bare" icon={ArrowLeft} label="Back" onPress={close} />
        <h2 className="lines">Connect a model</h2>
        <Button kind="bare" icon={RotateCw} label="Look again" onPress={refresh} />
      </div>
      {error && (
        <p className="card failed verbatim" role="alert">
          {error}
        </p>
      )}
      {!setUp && !error && (
        <p className="muted" role="status">
          Looking for agents, Ollama and keys…
        </p>
      )}
      {setUp && <Routes setUp={setUp} refresh={refresh} />}
      {setUp && <Keys setUp={setUp} refresh={refresh} />}
      {setUp && <Policy setUp={setUp} />}
      <div className="buttons">
        <Button icon={ShieldCheck} onPress={() => runCommand('gomi.editPolicy').then(refresh)}>
          Change the policy
        </Button>
        <Button icon={FileJson} onPress={() => runCommand('gomi.openSettings')}>
          All settings
        </Button>
      </div>
    </section>
  );
}

interface Props {
  setUp: SetUp;
  refresh: () => void;
}

function Routes({ setUp, refresh }: Props): ReactNode {
  const [chosen, setChosen] = useState<string>();
  // Fixed when the page opens, so that a route does not jump away once it is connected.
  const [ranks] = useState(
    () => new Map(setUp.routes.map(({ name, state, runner }) => [name, runner === 'demo' ? 4 : STATES[state].rank])),
  );
  const routes = setUp.routes.toSorted((a, b) => (ranks.get(a.name) ?? 0) - (ranks.get(b.name) ?? 0));
  return (
    <ul aria-label="Routes">
      {routes.map((route) => {
        const { name, title, state, detail, runner } = route;
        const isDefault = name === setUp.defaultRoute;
        const open = name === chosen;
        return (
          <li key={name} className="card" aria-label={title}>
            <Button kind="row" aria-expanded={open} onPress={() => setChosen(open ? undefined : name)}>
              <strong className="lines">{title}</strong>
              {isDefault && (state === 'connected' || runner === 'demo') ? (
                <Pill tone="done">In use</Pill>
              ) : (
                runner !== 'demo' && (
                  <Pill tone={STATES[state].tone}>{joined(isDefault && 'Default', STATES[state].label)}</Pill>
                )
              )}
            </Button>
            {(open || state !== 'missing') && <p className="muted">{detail}</p>}
            {open && state !== 'blocked' && <RouteForm route={route} keys={setUp.keys} refresh={refresh} />}
          </li>
        );
      })}
    </ul>
  );
}

function Keys({ setUp: { keys }, refresh }: Props): ReactNode {
  if (keys.length === 0) return null;
  return (
    <>
      <h3>Keys</h3>
      <ul aria-label="Keys">
        {keys.map(({ origin, place, stored }) => (
          <li key={origin + place} className="card">
            <div className="who">
              <KeyRound size={14} aria-hidden />
              <strong>{origin}</strong>
            </div>
            <p className="muted">In {place}</p>
            {stored && (
              <div className="buttons">
                <Button onPress={() => runCommand('gomi.setKey', undefined, origin).then(refresh)}>Replace</Button>
                <Button onPress={() => runCommand('gomi.removeKey', undefined, origin).then(refresh)}>Remove</Button>
              </div>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

function Policy({ setUp: { policy, planApproval, transports, policyFiles } }: Pick<Props, 'setUp'>): ReactNode {
  const switched = (on: boolean | undefined): string => (on === undefined ? 'not connected' : on ? 'on' : 'off');
  const rows = {
    'Models may work': policy,
    'Plans wait for you': planApproval,
    'API routes': switched(transports.http),
    'Program routes': switched(transports.cli),
  };
  return (
    <>
      <h3>Policy</h3>
      <dl>
        {Object.entries(rows).map(([name, value]) => (
          <div key={name}>
            <dt className="muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {policyFiles.length > 0 && <p className="muted">Your organisation sets limits in {policyFiles.join(' and ')}.</p>}
    </>
  );
}
