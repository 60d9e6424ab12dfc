import { PencilLine } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Verdict } from '../../../common/run/events.ts';
import { StateIcon } from '../../art/state-icon.tsx';
import { Button } from '../parts/controls.tsx';

/** What must be true of the merged work, with QA's finding on each where there is one. */
export function Criteria({ criteria, verdicts }: { criteria: readonly string[]; verdicts?: Verdict[] }): ReactNode {
  if (criteria.length === 0) return null;
  return (
    <div className="criteria" role="group" aria-label="Done when">
      <p className="eyebrow">Done when</p>
      <ul>
        {criteria.map((criterion, index) => {
          const verdict = verdicts?.find((found) => found.criterion === criterion);
          return (
            <li key={index}>
              <StateIcon
                state={verdict ? (verdict.met ? 'done' : 'failed') : 'idle'}
                label={verdict && `QA found this ${verdict.met ? 'met' : 'unmet'}`}
              />
              <span>
                {criterion}
                {verdict && <small>QA: {verdict.reason}</small>}
              </span>
            </li>
          );
        })}
      </ul>
    </div>
  );
}

/** `lines` may have blank ones while they are being typed. */
export function CriteriaEditor({
  lines,
  onChange,
}: {
  lines: string[];
  onChange: (lines: string[]) => void;
}): ReactNode {
  const [editing, setEditing] = useState(false);
  return (
    <>
      {!editing && <Criteria criteria={withoutBlanks(lines)} />}
      <Button kind="link" icon={PencilLine} aria-expanded={editing} onPress={() => setEditing(!editing)}>
        Edit criteria
      </Button>
      {editing && (
        <div className="form">
          <label>
            Done when (one a line)
            <textarea value={lines.join('\n')} onChange={({ target }) => onChange(target.value.split('\n'))} />
          </label>
        </div>
      )}
    </>
  );
}

export const withoutBlanks = (lines: readonly string[]): string[] => lines.filter((line) => line.trim() !== '');
