import { memo, useLayoutEffect, useRef, type ReactNode } from 'react';
import type { RunEvent } from '../../../common/run/events.ts';
import type { Task } from '../../../common/run/state.ts';
import { useRunLog } from '../../app/run-log.ts';
import { useOffice } from '../../app/store.ts';
import { StateIcon } from '../../art/state-icon.tsx';
import { Log } from '../parts/controls.tsx';
import { Markdown } from '../parts/markdown.tsx';

const MAX_EVENTS = 2000;
const MAX_ENTRIES = 200;

type ToolEvent = Extract<RunEvent, { type: 'agent.tool' }>;
type Entry = { key: number } & (
  { kind: 'agent' | 'user' | 'task' | 'error'; text: string } | { kind: 'tool'; call: ToolEvent }
);

/** Joins the pieces of a reply, and the start and end of a tool call. */
function entriesOf(events: readonly RunEvent[], task: Task): Entry[] {
  const entries: Entry[] = [];
  const calls = new Map<string, { call: ToolEvent }>();
  for (const event of events) {
    if (!('taskId' in event) || event.taskId !== task.id) continue;
    const key = event.seq;
    const last = entries.at(-1);
    if (event.type === 'task.started') {
      entries.push({ key, kind: 'task', text: task.title });
    }
    if (event.type === 'task.failed') entries.push({ key, kind: 'error', text: event.error });
    if (event.type === 'task.messaged') entries.push({ key, kind: 'user', text: event.text });
    if (event.type === 'agent.said') {
      if (last?.kind === 'agent') last.text += event.text;
      else entries.push({ key, kind: 'agent', text: event.text });
    }
    if (event.type === 'agent.tool') {
      const known = calls.get(event.callId);
      const entry = { key, kind: 'tool' as const, call: event };
      if (known?.call.status === 'running') known.call = event;
      else {
        entries.push(entry);
        calls.set(event.callId, entry);
      }
    }
  }
  return entries;
}

/** What an agent has said and done in one task. It follows the newest line unless the user has scrolled up. */
export function Transcript({ runId, task }: { runId: string; task: Task }): ReactNode {
  const replay = useOffice((office) => office.replay);
  const log = useRunLog(replay ? undefined : runId, MAX_EVENTS, task.id);
  const events = replay ? replay.recording.events.filter(({ at }) => at <= replay.at) : log.events;
  const entries = entriesOf(events, task);
  const box = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  });
  return (
    <div
      className="transcript"
      role="group"
      aria-label="What they said and did"
      tabIndex={0}
      ref={box}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
    >
      {log.loading && <p className="muted">Loading the transcript…</p>}
      {log.error && <p className="text-failed">{log.error}</p>}
      {(entries.length > MAX_ENTRIES || log.events.length === MAX_EVENTS) && (
        <small>This is the end of a longer transcript. Replay the run to see the rest.</small>
      )}
      {entries.slice(-MAX_ENTRIES).map((entry) => {
        if (entry.kind === 'tool') return <ToolCall key={entry.key} call={entry.call} />;
        if (entry.kind === 'agent') return <Markdown key={entry.key} text={entry.text} />;
        return (
          <p
            key={entry.key}
            className={{ task: 'eyebrow', user: 'said verbatim', error: 'text-failed verbatim' }[entry.kind]}
          >
            {entry.text}
          </p>
        );
      })}
    </div>
  );
}

const ToolCall = memo(function ToolCall({ call: { title, status, output } }: { call: ToolEvent }): ReactNode {
  const line = (
    <>
      <StateIcon state={status === 'running' ? 'working' : status} size={12} label={status} />
      <code>{title}</code>
    </>
  );
  if (!output) return <p className="tool">{line}</p>;
  return (
    <details>
      <summary className="tool">{line}</summary>
      <Log label="Output">{output}</Log>
    </details>
  );
});
