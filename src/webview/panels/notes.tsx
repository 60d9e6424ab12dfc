import { StickyNote } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../common/text.ts';
import { joined } from '../../common/wording.ts';
import { useRun, useStaff } from '../app/store.ts';
import { ROLE_COLOURS } from '../art/palette.ts';
import { Capped, Section } from './controls.tsx';
import { Markdown } from './markdown.tsx';
import { authorOf } from './names.ts';

/** The memory board: what the agents noted in the run on show. */
export function Notes(): ReactNode {
  const run = useRun();
  const staff = useStaff();
  const notes = run?.notes ?? [];
  return (
    <Section id="notes" place="notes" title="Memory" aside={notes.length > 0 && plural(notes.length, 'note')}>
      {run && notes.length > 0 ? (
        <Capped items={notes.toReversed()} first={4} className="notes" label="Notes, newest first">
          {({ id, taskId, text, files, importance }) => {
            const author = authorOf(staff, run, taskId);
            return (
              <li key={id}>
                <StickyNote size={13} color={author && ROLE_COLOURS[author.role]} aria-hidden />
                <div>
                  <Markdown text={text} />
                  <small>{joined(author?.name, importance === 'high' && 'important', ...files)}</small>
                </div>
              </li>
            );
          }}
        </Capped>
      ) : (
        <p className="muted">Agents pin their findings here as they work.</p>
      )}
    </Section>
  );
}
