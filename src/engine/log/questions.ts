import { randomUUID } from 'node:crypto';
import type { Question } from '../../common/run/events.ts';
import { asksTheSame, openQuestionsOf } from '../../common/run/state.ts';
import type { EventLog } from './event-log.ts';

export interface Questions {
  /** Resolves with the user's answer. When the signal aborts, the question is withdrawn and this rejects.
   * `keep` stores the answer before the question closes, so that nobody who waits on it asks again. */
  ask(
    runId: string,
    question: Omit<Question, 'id'>,
    signal: AbortSignal,
    keep?: (answer: string) => void,
  ): Promise<string>;
  answer(runId: string, questionId: string, answer: string): void;
}

export function openQuestions(log: EventLog): Questions {
  const waiting = new Map<string, (answer: string) => void>();
  return {
    async ask(runId, question, signal, keep) {
      signal.throwIfAborted();
      const id = randomUUID();
      const { promise, resolve, reject } = Promise.withResolvers<string>();
      const withdraw = (): void => reject(signal.reason);
      signal.addEventListener('abort', withdraw);
      waiting.set(id, resolve);
      let answer: string | undefined;
      try {
        log.append(runId, { type: 'question.asked', question: { ...question, id } });
        answer = await promise;
        keep?.(answer);
        return answer;
      } finally {
        waiting.delete(id);
        signal.removeEventListener('abort', withdraw);
        log.append(runId, { type: 'question.closed', questionId: id, answer });
      }
    },
    answer(runId, questionId, answer) {
      const question = log.run(runId).questions.find(({ id }) => id === questionId);
      if (!question || !waiting.has(questionId)) throw new Error('That question has been answered or withdrawn.');
      const isPermission = question.kind === 'host' || question.kind === 'command';
      if (isPermission && !question.options.includes(answer))
        throw new Error(`Answer ${question.options.join(' or ')}.`);
      for (const { id } of openQuestionsOf(log.state()).filter((other) => asksTheSame(question, other))) {
        waiting.get(id)?.(answer);
        waiting.delete(id);
      }
    },
  };
}
