import { Paperclip, PencilLine } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Run } from '../../../common/run/state.ts';
import { paragraphs } from '../../../common/text/text.ts';
import { excerpt, joined } from '../../../common/text/wording.ts';
import { remember, show } from '../../app/actions.ts';
import { useOffice, useReplaying, useRun } from '../../app/store.ts';
import { Avatar } from '../../art/avatar.tsx';
import { Button, Section } from '../parts/controls.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { CEO, RUN_STATES } from '../parts/names.ts';

/** How a run ended, where that is not a proposal: the CEO's answer, or what went wrong. */
export function Outcome(): ReactNode {
  const run = useRun();
  const replaying = useReplaying();
  if (run?.status === 'answered') {
    return (
      <section className="card outcome" aria-label="Answer">
        <div className="who">
          <Avatar member={CEO} size={22} />
          <strong>{joined('The CEO’s answer', run.demo && 'Demo')}</strong>
        </div>
        <Markdown text={run.report ?? ''} />
      </section>
    );
  }
  if (run?.status !== 'failed') return null;
  const again = (): void => {
    const { draft } = useOffice.getState().memory;
    const request = run.followUps?.at(-1) ?? run.request;
    remember({ draft: draft.includes(request) ? draft : paragraphs(request, draft) });
    show('composer');
  };
  return (
    <section className="card failed outcome" aria-label="Failure">
      <strong>The run failed</strong>
      <p className="verbatim">{run.error}</p>
      {!replaying && (
        <Button icon={PencilLine} onPress={again}>
          Edit and send again
        </Button>
      )}
    </section>
  );
}

/** The runs that the one on show follows, oldest first, and then its own whole request. */
export function Conversation(): ReactNode {
  const runs = useOffice((office) => office.state.runs);
  const run = useRun();
  if (!run) return null;
  const earlier: Run[] = [];
  for (let step = runs[run.follows ?? '']; step; step = runs[step.follows ?? '']) earlier.unshift(step);
  return (
    <Section id="conversation" title="Conversation">
      <ol className="conversation">
        {earlier.map(({ id, request, report, status, demo }) => (
          <li key={id}>
            <p className="said">{excerpt(request, 400)}</p>
            <Button kind="row" onPress={() => remember({ runId: id })}>
              <Avatar member={CEO} size={20} />
              <span className="lines">
                <span>{joined(`Request ${id}`, RUN_STATES[status].name, demo && 'Demo')}</span>
                {report && <small>{excerpt(report)}</small>}
              </span>
            </Button>
          </li>
        ))}
        <li>
          <p className="said verbatim">{run.request}</p>
          {run.followUps?.map((request, index) => (
            <p key={index} className="said verbatim">
              {request}
            </p>
          ))}
          {run.attachments.map((label, index) => (
            <small key={index} className="attached">
              <Paperclip size={11} aria-hidden />
              {label}
            </small>
          ))}
        </li>
      </ol>
    </Section>
  );
}
