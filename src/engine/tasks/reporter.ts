import type { RunEventBody } from '../../common/run/events.ts';
import { head, tail } from '../../common/text/text.ts';
import type { Reporter } from '../desks/agent.ts';
import { redactedStream } from '../secrets/redacted-stream.ts';
import { secrets } from '../secrets/secrets.ts';
import { watchTask } from './limits.ts';
import type { Shift } from './office.ts';

const COALESCE_MS = 100;
const MAX_TRANSCRIPT_CHARS = 2_000_000;
const SCANNED_CHARS = 30_000;

/** Logs what one task's agent does, and holds it to its limits. */
export function openReporter(shift: Shift, taskId: string, stopper: AbortController): Reporter & Disposable {
  const { log, questions } = shift.office;
  const fail = (error: unknown): void => stopper.abort(error);
  let closed = false;
  // Reports come from streams and timers, where a full disk must end the task and not the engine.
  const append = (body: RunEventBody): void => {
    try {
      if (!closed) log.append(shift.runId, body);
    } catch (error) {
      fail(error);
    }
  };

  const unsent = redactedStream();
  let sentChars = 0;
  let flushTimer: NodeJS.Timeout | undefined;
  const flush = (whole = false): void => {
    clearTimeout(flushTimer);
    flushTimer = undefined;
    const text = unsent.take(whole);
    if (text) append({ type: 'agent.said', taskId, text });
  };

  const watch = watchTask(shift, taskId, stopper);
  const { alive } = watch;

  return {
    alive,
    fail,
    said(text) {
      alive();
      if (sentChars > MAX_TRANSCRIPT_CHARS) return;
      sentChars += text.length;
      unsent.write(sentChars > MAX_TRANSCRIPT_CHARS ? '\n\n(The rest is too long to keep.)' : text);
      flushTimer ??= setTimeout(flush, COALESCE_MS);
    },
    tool(call, input) {
      alive();
      flush(true);
      // Before they are cut: the rest of a secret would not be known for one.
      const title = head(secrets.redact(call.title), 300);
      const end = tail(secrets.redact(call.output?.slice(-SCANNED_CHARS) ?? ''), 4000);
      // Nor would the rest of a note's line be found when the note is deleted.
      const output = end.replace(/^….*\n(?=.)/, '…\n') || undefined;
      append({ type: 'agent.tool', taskId, ...call, title, output });
      watch.reported();
      if (call.status !== 'running' && call.activity !== 'waiting') watch.called({ ...call, title }, input);
    },
    used(usage) {
      flush();
      append({ type: 'agent.used', taskId, usage });
      watch.reported();
      watch.used(usage);
    },
    async ask(question) {
      flush(true);
      if (shift.mandate.unattended) {
        const remedy =
          question.kind === 'agent' ? 'put the answer in the request' : 'run `gomi config allowUnconfined true`';
        fail(new Error(`The agent asks: ${question.text}\nNobody can answer here. Use a terminal, or ${remedy}.`));
      }
      return questions.ask(shift.runId, { ...question, taskId }, stopper.signal).finally(alive);
    },
    [Symbol.dispose]() {
      flush(true);
      watch[Symbol.dispose]();
      closed = true;
    },
  };
}
