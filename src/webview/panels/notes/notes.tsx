import { Check, Download, Pencil, Pin, PinOff, StickyNote, Trash2, Upload, type LucideIcon } from 'lucide-react';
import { useDeferredValue, useState, type ReactNode } from 'react';
import type { KeptNote } from '../../../common/protocol/memory.ts';
import { exportedText, importedText, noteDoubts, noteFacts } from '../../../common/text/note-wording.ts';
import { ROLE_INFO } from '../../../common/run/roles.ts';
import { plural } from '../../../common/text/text.ts';
import { joined } from '../../../common/text/wording.ts';
import { call } from '../../app/actions.ts';
import { useInfo, useOffice, useRun, useStaff } from '../../app/store.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Button, Reply, Section } from '../parts/controls.tsx';
import { Markdown } from '../parts/markdown.tsx';
import './notes.css';

const FIRST_NOTES = 4;
const MORE_NOTES = 50;

/** The memory board: all that the team has noted in this workspace. */
export function Notes(): ReactNode {
  const [typed, setTyped] = useState('');
  const [limit, setLimit] = useState(FIRST_NOTES);
  const query = useDeferredValue(typed.trim());
  const connected = useInfo() !== undefined;
  const version = useOffice(({ epoch, state }) => `${epoch} ${state.notesSeq}`);
  // A decision on a run changes how far its notes can be believed.
  const status = useRun()?.status;
  // So does an edit to their files, and the user has had to leave the board to make one.
  const [visits, setVisits] = useState(0);
  const { value, error } = useLoaded(JSON.stringify([connected, version, status, visits, query, limit]), async () =>
    connected ? call('notes.list', { query, limit }) : undefined,
  );
  const { notes = [], total = 0, notices = [] } = value ?? {};

  return (
    <Section id="notes" place="notes" title="Memory" aside={total > 0 && plural(total, 'note')}>
      <div className="board" onPointerEnter={() => setVisits(visits + 1)}>
        {(total > 0 || typed) && (
          <input
            type="search"
            aria-label="Search the notes"
            placeholder="Search the notes"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        )}
        {[error, ...notices].map(
          (notice) =>
            notice && (
              <p key={notice} className="doubt" role="status">
                {notice}
              </p>
            ),
        )}
        {notes.length > 0 ? (
          <ul className="notes" aria-label="Notes">
            {notes.map((note) => (
              <BoardNote key={note.id} note={note} />
            ))}
          </ul>
        ) : (
          !error && (
            <p className="muted">{query ? 'No note matches.' : 'Agents keep their findings here for later tasks.'}</p>
          )
        )}
        {total > notes.length && (
          <Button kind="link" onPress={() => setLimit(limit + MORE_NOTES)}>
            Show more ({total - notes.length})
          </Button>
        )}
        {connected && <BoardActions isEmpty={total === 0 && !query} />}
      </div>
    </Section>
  );
}

function BoardNote({ note }: { note: KeptNote }): ReactNode {
  const { id, text, pinned } = note;
  const [mode, setMode] = useState<'reading' | 'editing' | 'deleting'>('reading');
  const role = useStaff().find(({ name }) => name === note.author)?.role;
  const Icon = pinned ? Pin : StickyNote;
  const doubts = noteDoubts(note);
  const change = async (changed: { text?: string; pinned?: boolean }): Promise<void> => {
    await call('notes.change', { id, ...changed });
    setMode('reading');
  };
  const action = (icon: LucideIcon, label: string, onPress: () => unknown): ReactNode => (
    <Button kind="bare" icon={icon} label={label} onPress={onPress} />
  );
  return (
    <li>
      <Icon size={13} color={role && ROLE_INFO[role].colour} aria-hidden />
      <div>
        {mode === 'editing' ? (
          <Reply label="The note's text" action="Save" initial={text} onSend={(edited) => change({ text: edited })} />
        ) : (
          <Markdown text={text} />
        )}
        <small>{joined(...noteFacts(note))}</small>
        {doubts.length > 0 && <small className="doubt">{joined(...doubts)}</small>}
        <div className="note-actions">
          {mode === 'deleting' && (
            <Button kind="failed" onPress={() => call('notes.delete', { ids: [id] })}>
              Delete for good
            </Button>
          )}
          {mode !== 'reading' && (
            <Button kind="link" onPress={() => setMode('reading')}>
              Cancel
            </Button>
          )}
          {mode === 'reading' && (
            <>
              {action(pinned ? PinOff : Pin, pinned ? 'Unpin' : 'Pin', () => change({ pinned: !pinned }))}
              {action(Pencil, 'Edit the note', () => setMode('editing'))}
              {action(Trash2, 'Delete the note', () => setMode('deleting'))}
              {note.stale.length > 0 && action(Check, 'It still holds', () => change({ text }))}
            </>
          )}
        </div>
      </div>
    </li>
  );
}

function BoardActions({ isEmpty }: { isEmpty: boolean }): ReactNode {
  const [mode, setMode] = useState<'adding' | 'clearing'>();
  const [outcome, setOutcome] = useState('');
  const finish = (said: string): void => {
    setMode(undefined);
    setOutcome(said);
  };
  const add = async (text: string): Promise<void> =>
    finish((await call('notes.add', { text, kind: 'decision' })).merged ? 'A note already says so.' : '');
  const clear = async (): Promise<void> =>
    finish(`Deleted ${plural((await call('notes.clear', {})).deleted, 'note')}.`);
  return (
    <>
      {mode === 'adding' && <Reply label="What should the team remember?" action="Add" onSend={add} />}
      <div className="note-actions">
        {mode === 'clearing' && (
          <Button kind="failed" onPress={clear}>
            Delete all but the pinned
          </Button>
        )}
        {mode ? (
          <Button kind="link" onPress={() => finish('')}>
            Cancel
          </Button>
        ) : (
          <>
            <Button kind="link" onPress={() => setMode('adding')}>
              Add a note
            </Button>
            <Button
              kind="bare"
              icon={Download}
              label="Import notes from .gomi-ide/memory"
              onPress={async () => finish(importedText(await call('notes.import', {})))}
            />
            {!isEmpty && (
              <>
                <Button
                  kind="bare"
                  icon={Upload}
                  label="Export notes to .gomi-ide/memory"
                  onPress={async () => finish(exportedText(await call('notes.export', {})))}
                />
                <Button kind="bare" icon={Trash2} label="Clear the notes" onPress={() => setMode('clearing')} />
              </>
            )}
          </>
        )}
      </div>
      {outcome && !mode && <small role="status">{outcome}</small>}
    </>
  );
}
