import { LoaderCircle, Shield, ShieldAlert, ShieldCheck, ShieldQuestion, ShieldX, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { OLD_FAILURE_CAVEAT } from '../../../common/run/changes.ts';
import { checkBadge, type CheckBadge, type Run } from '../../../common/run/state.ts';
import { plural } from '../../../common/text/text.ts';
import { duration, joined } from '../../../common/text/wording.ts';
import { call, runCommand } from '../../app/actions.ts';
import { Button, Capped, Log, type Tone } from '../parts/controls.tsx';

const BADGES: Record<CheckBadge, { title: string; tone: Tone; icon: LucideIcon }> = {
  none: { title: 'No check has run', tone: 'quiet', icon: Shield },
  running: { title: 'Running the check', tone: 'working', icon: LoaderCircle },
  stale: { title: 'The check is stale', tone: 'quiet', icon: ShieldQuestion },
  passed: { title: 'Check passed on these exact bytes', tone: 'done', icon: ShieldCheck },
  failed: { title: 'The check fails', tone: 'failed', icon: ShieldX },
  'failed-before': { title: 'The check fails, with or without this change', tone: 'needs', icon: ShieldAlert },
};

/** What the project's check says of the proposal. `open` while the user can still decide on it. */
export function CheckCard({ run, tree, open }: { run: Run; tree: string; open: boolean }): ReactNode {
  const [logShown, setLogShown] = useState(false);
  const badge = checkBadge(run);
  const { title, tone, icon: Icon } = BADGES[badge];
  const result = badge === 'running' ? undefined : run.check;
  const command = run.checking ?? run.check?.command;
  return (
    <div className={`card check ${tone}`} role="group" aria-label="Check">
      <strong>
        <Icon size={15} aria-hidden />
        {title}
      </strong>
      {command && <code>{command}</code>}
      {badge === 'stale' && (
        <p>
          {run.drifted ? 'Your files have' : 'The proposal has'} changed since it ran.
          {open && ' Approving checks again first.'}
        </p>
      )}
      {badge === 'failed-before' && <p>{OLD_FAILURE_CAVEAT}</p>}
      {result && badge !== 'stale' && (
        <>
          <Capped items={result.newFailures} first={3} className="bullets" label="New failures">
            {(name) => <li key={name}>{name}</li>}
          </Capped>
          <small>
            {joined(
              result.oldFailures.length > 0 && plural(result.oldFailures.length, 'old failure'),
              duration(result.durationMs),
              `tree ${result.tree.slice(0, 10)}`,
            )}
          </small>
        </>
      )}
      <div className="buttons">
        {result && (
          <Button kind="link" aria-expanded={logShown} onPress={() => setLogShown(!logShown)}>
            Log
          </Button>
        )}
        {open && result && (
          <Button kind="link" onPress={() => call('proposal.check', { runId: run.id, tree })}>
            Check again
          </Button>
        )}
        {open && badge !== 'running' && (
          <Button kind="link" onPress={() => runCommand('gomi.editCheck', run.id)}>
            {command ? 'Edit command' : 'Set a check'}
          </Button>
        )}
      </div>
      {result && logShown && <Log label="Check log">{result.log || 'The check printed nothing.'}</Log>}
    </div>
  );
}
