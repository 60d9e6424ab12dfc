import { KeyRound, PlugZap } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { messageOf } from '../../../common/text/errors.ts';
import { PROVIDERS } from '../../../common/routes/routes.ts';
import type { KeyStatus, RouteStatus } from '../../../common/protocol/set-up.ts';
import { call, runCommand } from '../../app/actions.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Button, type Tone } from '../parts/controls.tsx';

const originOf = (endpoint: string): string | undefined =>
  /^https?:\/\//.test(endpoint) ? URL.parse(endpoint)?.origin : undefined;

/** One route's endpoint, key and model. Nothing is saved until a real request has been answered. */
export function RouteForm({
  route,
  keys,
  refresh,
}: {
  route: RouteStatus;
  keys: KeyStatus[];
  refresh: () => void;
}): ReactNode {
  const { name, api, runner, fixedBy } = route;
  const keyFor = (url: string): KeyStatus | undefined => keys.find(({ origin }) => origin === originOf(url));
  const suggested = api === 'openai' ? PROVIDERS.find((provider) => keyFor(provider.endpoint))?.endpoint : undefined;
  const [typed, setTyped] = useState(route.endpoint ?? suggested ?? '');
  // Follows the field only when it is left, so that no request goes to half an address.
  const [listed, setListed] = useState({ endpoint: typed, round: 0 });
  const [model, setModel] = useState(route.model ?? '');
  const [outcome, setOutcome] = useState<{ tone: Tone; text: string }>();
  const list = useId();

  const hasEndpoint = api === 'openai' || api === 'ollama';
  const isFixed = (field: string): boolean => fixedBy.some((variable) => variable.endsWith(field));
  const changed = (url: string): string | undefined => (hasEndpoint && url !== route.endpoint ? url : undefined);
  const { value: models = [], error } = useLoaded(JSON.stringify(listed), async () =>
    api === 'omp' || originOf(listed.endpoint)
      ? call('setUp.models', { route: name, endpoint: changed(listed.endpoint) })
      : [],
  );
  const endpoint = typed.trim();
  const key = keyFor(endpoint);
  const chosenModel = model.trim() || (hasEndpoint && models.length === 1 && models[0]) || '';
  const relist = (url: string): void => setListed(({ round }) => ({ endpoint: url, round: round + 1 }));

  async function connect(asDefault: boolean): Promise<void> {
    setOutcome({ tone: 'working', text: 'Sending a test request…' });
    try {
      const draft = { route: name, endpoint: changed(endpoint), model: isFixed('_MODEL') ? undefined : chosenModel };
      const { reply, milliseconds } = await call('setUp.connect', { ...draft, asDefault });
      const answered =
        runner === 'demo' ? '' : `It answered “${reply}” in ${(milliseconds / 1000).toFixed(1)}\u00A0s. `;
      setOutcome({
        tone: 'done',
        text: answered + (asDefault ? 'The team now uses it.' : 'Give it to a member at their desk.'),
      });
      refresh();
    } catch (failure) {
      setOutcome({ tone: 'failed', text: messageOf(failure) });
    }
  }

  const incomplete = hasEndpoint && (!originOf(endpoint) || !chosenModel);
  return (
    <div className="form">
      {api === 'openai' && !isFixed('_ENDPOINT') && (
        <label>
          Provider
          <select
            value={PROVIDERS.find((provider) => provider.endpoint === endpoint)?.endpoint ?? ''}
            onChange={({ target }) => {
              setTyped(target.value);
              setModel('');
              relist(target.value);
            }}
          >
            <option value="">Another, or your own server</option>
            {PROVIDERS.map((provider) => (
              <option key={provider.title} value={provider.endpoint}>
                {provider.title}
                {keyFor(provider.endpoint) && ' (key found)'}
              </option>
            ))}
          </select>
        </label>
      )}
      {hasEndpoint && (
        <label>
          Endpoint
          <input
            className="code"
            spellCheck={false}
            placeholder="https://api.example.com/v1"
            disabled={isFixed('_ENDPOINT')}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            onBlur={() => endpoint !== listed.endpoint && relist(endpoint)}
          />
        </label>
      )}
      {api === 'openai' && (
        <div className="buttons">
          <Button
            icon={KeyRound}
            disabled={!originOf(endpoint)}
            onPress={async () => {
              await runCommand('gomi.setKey', undefined, endpoint);
              relist(endpoint);
              refresh();
            }}
          >
            {key ? 'Replace the key' : 'Set a key'}
          </Button>
          {key && <small>In {key.place}</small>}
        </div>
      )}
      {runner !== 'demo' && (
        <label>
          Model
          <input
            className="code"
            spellCheck={false}
            list={list}
            placeholder={
              !hasEndpoint
                ? 'Its own default'
                : chosenModel || (models.length > 0 ? `One of ${models.length} listed` : '')
            }
            disabled={isFixed('_MODEL')}
            value={model}
            onChange={({ target }) => setModel(target.value)}
          />
          <datalist id={list}>
            {models.map((id) => (
              <option key={id} value={id} />
            ))}
          </datalist>
        </label>
      )}
      {error && error !== route.detail && !outcome && (
        <p className="muted">
          {!key && /\bHTTP 40[13]\b/.test(error) ? 'Set a key, and its models will be listed.' : error}
        </p>
      )}
      {fixedBy.length > 0 && <p className="muted">Set by {fixedBy.join(' and ')}.</p>}
      <div className="buttons">
        <Button kind="primary" icon={PlugZap} disabled={incomplete} onPress={() => connect(true)}>
          {runner === 'demo' ? 'Use the demo' : 'Test and use'}
        </Button>
        {runner !== 'demo' && (
          <Button
            disabled={incomplete}
            title="Connect it for single members, and keep the default"
            onPress={() => connect(false)}
          >
            Test and keep
          </Button>
        )}
      </div>
      <div role="status">{outcome && <p className={`card verbatim ${outcome.tone}`}>{outcome.text}</p>}</div>
    </div>
  );
}
