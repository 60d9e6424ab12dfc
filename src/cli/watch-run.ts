import type { EngineClient } from '../client/connect.ts';
import { messageOf } from '../common/text/errors.ts';
import { reduce } from '../common/run/reducer.ts';
import { EMPTY_STATE, needsYou, type Need, type Run, type WorkspaceState } from '../common/run/state.ts';
import { progressLine } from './progress.ts';
import { askLine, isInteractive, isYes, tell } from './terminal.ts';

export interface RunWatch extends Disposable {
  /** Resolves with the run once it is as wanted. Rejects if the engine goes first. */
  until(isReady: (run: Run) => boolean): Promise<Run>;
}

interface WatchOptions {
  /** Prints the events after this one. By default, only those that are still to come. */
  after?: number;
  asksPlan?: boolean;
}

/** Prints a run's progress, and puts its questions to the user at the terminal. */
export async function watchRun(
  engine: EngineClient,
  runId: string,
  { after, asksPlan }: WatchOptions = {},
): Promise<RunWatch> {
  const { run: current, seq } = await engine.call('run.get', { runId });
  let state: WorkspaceState = { ...EMPTY_STATE, seq: after ?? seq, runs: { [runId]: current } };
  let changed = Promise.withResolvers<void>();
  let asking: { key: string; withdrawn: AbortController } | undefined;

  const askNext = (): void => {
    const needs = needsYou(state).filter(({ kind }) => kind === 'question' || (kind === 'plan' && asksPlan));
    if (asking && needs.some((need) => keyOf(need) === asking?.key)) return;
    asking?.withdrawn.abort();
    asking = undefined;
    const [need] = needs;
    if (!need || !isInteractive()) return;
    const withdrawn = new AbortController();
    asking = { key: keyOf(need), withdrawn };
    void putToUser(engine, need, withdrawn.signal);
  };

  engine.onEvents((events) => {
    for (const event of events) {
      // The run came with the events up to `seq` in it, so those are only printed.
      state = event.runId === runId && event.seq > seq ? reduce(state, event) : { ...state, seq: event.seq };
      if (event.runId !== runId) continue;
      const run = state.runs[runId];
      const line = run && progressLine(event, run);
      // Progress would scramble a line that the user is typing.
      if (line && !asking) tell(line);
      if (asking) askNext();
    }
    askNext();
    changed.resolve();
    changed = Promise.withResolvers();
  });
  await engine.call('subscribe', { after: state.seq });

  return {
    async until(isReady) {
      for (;;) {
        const run = state.runs[runId];
        if (run && state.seq >= seq && isReady(run)) return run;
        if (await Promise.race([changed.promise, engine.closed.then(() => true)])) {
          throw new Error(`The engine stopped. Run ${runId} goes on when Gomi is next used here; see \`gomi runs\`.`);
        }
      }
    },
    [Symbol.dispose]: () => asking?.withdrawn.abort(),
  };
}

const keyOf = (need: Need): string => (need.kind === 'question' ? need.question.id : need.kind);

async function putToUser(engine: EngineClient, need: Need, withdrawn: AbortSignal): Promise<void> {
  const runId = need.run.id;
  while (!withdrawn.aborted && process.stdin.readable) {
    try {
      if (need.kind === 'question') {
        const { id: questionId, text, options, suggestion } = need.question;
        const choices = options.map((option, index) => `  ${index + 1}) ${option}`);
        const typed = await askLine(
          [text, suggestion && `  Found: ${suggestion}`, ...choices, '> '].filter(Boolean).join('\n'),
          withdrawn,
        );
        const answer =
          options[Number(typed) - 1] ?? options.find((option) => option.toLowerCase() === typed.toLowerCase()) ?? typed;
        await engine.call('question.answer', { runId, questionId, answer });
      } else {
        const typed = await askLine('Start? [y]es, [n]o, or say what to change: ', withdrawn);
        if (!typed) continue;
        if (isYes(typed)) await engine.call('plan.accept', { runId });
        else if (/^no?$/i.test(typed)) await engine.call('run.cancel', { runId });
        else await engine.call('plan.decline', { runId, feedback: typed });
      }
      return;
    } catch (error) {
      if (!withdrawn.aborted) tell(messageOf(error));
    }
  }
}
