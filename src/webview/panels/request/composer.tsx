import { ArrowUp, AtSign, CircleAlert, MessageSquarePlus, TextSelect } from 'lucide-react';
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { MAX_REQUEST_CHARS } from '../../../common/run/limits.ts';
import { isReviewable } from '../../../common/run/state.ts';
import {
  attempt,
  call,
  followedRun,
  newConversation,
  remember,
  runCommand,
  sendRequest,
  warmUp,
} from '../../app/actions.ts';
import { liveRun, useOffice } from '../../app/store.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { attach, attachImages, Attachments } from './attachments.tsx';
import { Button, isEnter, usePlace } from '../parts/controls.tsx';
import { Chips } from './chips.tsx';
import { mentionAt } from './mention.ts';

const MAX_MATCHES = 8;

async function send(): Promise<void> {
  const { draft, attachments } = useOffice.getState().memory;
  await sendRequest(draft.trim(), attachments);
  // What was typed or attached while the run was starting belongs to the next request.
  const now = useOffice.getState().memory;
  remember({
    draft: now.draft.startsWith(draft) ? now.draft.slice(draft.length) : now.draft,
    attachments: now.attachments.slice(attachments.length),
  });
}

function setDraft(draft: string): void {
  if (draft.length <= MAX_REQUEST_CHARS) return remember({ draft });
  const limit = MAX_REQUEST_CHARS.toLocaleString('en');
  useOffice.setState({
    error: `A request holds ${limit} characters at most. Save the text in a file and mention it with @.`,
  });
}

export function Composer(): ReactNode {
  const draft = useOffice((office) => office.memory.draft);
  const history = useOffice((office) => office.memory.history);
  const run = useOffice(liveRun);
  const followed = followedRun(run);
  const input = useRef<HTMLTextAreaElement>(null);
  const sendButton = useRef<HTMLButtonElement>(null);
  const nextCaret = useRef<number>(undefined);
  /** Where the user is typing; missing while they are not, or have closed the list of files. */
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(0);
  usePlace('composer', () => input.current);
  useLayoutEffect(() => {
    if (nextCaret.current !== undefined) input.current?.setSelectionRange(nextCaret.current, nextCaret.current);
    nextCaret.current = undefined;
  });

  const query = caret === undefined ? undefined : mentionAt(draft, caret);
  const found = useLoaded(JSON.stringify([query]), async () => ({
    query,
    paths: query === undefined ? [] : (await call('workspace.files', { query })).slice(0, MAX_MATCHES),
  }));
  const matches = query === undefined ? [] : (found.value?.paths ?? []);

  const replace = (from: number, to: number, text: string): void => {
    setDraft(draft.slice(0, from) + text + draft.slice(to));
    nextCaret.current = from + text.length;
    input.current?.focus();
    setCaret(from + text.length);
  };
  const mention = (path: string): Promise<void> =>
    attempt(() => {
      if (caret === undefined || query === undefined) return;
      attach({ kind: 'file', path });
      replace(caret - query.length, caret, `${path} `);
    });
  const startMention = (): void => {
    const at = input.current?.selectionStart ?? draft.length;
    replace(at, at, /\S/.test(draft.charAt(at - 1)) ? ' @' : '@');
  };

  /** True if the key was the composer's own. */
  const handle = (event: KeyboardEvent<HTMLTextAreaElement>): boolean => {
    const { key, shiftKey, currentTarget } = event;
    const step = key === 'ArrowDown' ? 1 : key === 'ArrowUp' ? -1 : 0;
    const match = matches[active];
    if (query !== undefined && key === 'Escape') setCaret(undefined);
    else if (match && step) setActive((active + step + matches.length) % matches.length);
    // While the list is still that of an earlier query, Enter neither picks from it nor sends.
    else if (query !== undefined && isEnter(event) && found.value && found.value.query !== query) return true;
    else if (match && (isEnter(event) || (key === 'Tab' && !shiftKey))) void mention(match);
    else if (isEnter(event) && !shiftKey) sendButton.current?.click();
    else if (step && !shiftKey) {
      // History replaces only an empty draft or an unchanged earlier request, so nothing typed is lost.
      const place = history.indexOf(draft);
      const beyond = step < 0 ? draft.slice(0, currentTarget.selectionStart) : draft.slice(currentTarget.selectionEnd);
      if ((draft !== '' && place < 0) || beyond.includes('\n') || place - step >= history.length) return false;
      setDraft(history[place - step] ?? '');
    } else return false;
    return true;
  };

  return (
    <section className="composer" aria-label="Composer">
      {query !== undefined && (
        <div className="mentions">
          {matches.length > 0 ? (
            <ul id="mentions" role="listbox" aria-label="Files">
              {matches.map((path, index) => (
                <li
                  key={path}
                  id={`mention-${index}`}
                  role="option"
                  aria-selected={index === active}
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={() => void mention(path)}
                >
                  {path}
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted" role="status">
              {found.error ??
                (found.value?.query === query ? 'No file matches. Try a part of its name.' : 'Searching…')}
            </p>
          )}
        </div>
      )}
      <Attachments />
      <textarea
        ref={input}
        rows={1}
        aria-label="Request"
        aria-autocomplete="list"
        aria-controls={matches.length > 0 ? 'mentions' : undefined}
        aria-activedescendant={matches[active] ? `mention-${active}` : undefined}
        placeholder={
          followed
            ? isReviewable(followed)
              ? 'Ask for changes to this proposal…'
              : 'Continue this conversation…'
            : run
              ? 'Start another request alongside…'
              : 'Describe what you want built, or ask a question…'
        }
        value={draft}
        onChange={({ target }) => {
          warmUp();
          setDraft(target.value);
          setCaret(target.selectionStart);
          setActive(0);
        }}
        onSelect={({ currentTarget }) => caret !== undefined && setCaret(currentTarget.selectionStart)}
        onBlur={() => setCaret(undefined)}
        onKeyDown={(event) => handle(event) && event.preventDefault()}
        onPaste={(event) => {
          const files = [...event.clipboardData.files];
          // A spreadsheet or a word processor offers a picture of the copied text as well.
          if (files.length === 0 || event.clipboardData.getData('text/plain')) return;
          event.preventDefault();
          void attempt(() => attachImages(files));
        }}
      />
      <div className="composer-bar">
        <Button kind="bare" icon={AtSign} label="Mention a file" onPress={startMention} />
        <Button
          kind="bare"
          icon={TextSelect}
          label="Attach the selection"
          onPress={() => runCommand('gomi.sendSelection')}
        />
        <Button
          kind="bare"
          icon={CircleAlert}
          label="Attach a problem"
          onPress={() => runCommand('gomi.sendProblem')}
        />
        {run && (
          <Button kind="bare" icon={MessageSquarePlus} label="New conversation" onPress={newConversation}>
            <span className="wide-only">New conversation</span>
          </Button>
        )}
        <Chips follows={followed?.id} />
        <Button ref={sendButton} kind="done" icon={ArrowUp} label="Send to CEO" disabled={!draft.trim()} onPress={send}>
          <span>
            Send<span className="wide-only"> to CEO</span>
          </span>
        </Button>
      </div>
    </section>
  );
}
