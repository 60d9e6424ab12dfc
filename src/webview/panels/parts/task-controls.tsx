import { RotateCw, SkipForward, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { isDecided, type Run, type Task } from '../../../common/run/state.ts';
import { call } from '../../app/actions.ts';
import { useReplaying } from '../../app/store.ts';
import { Button, Reply } from './controls.tsx';

/** What the user can do with a task as it stands: message or stop it, retry it, or go on without it. */
export function TaskControls({ run, task }: { run: Run; task: Task }): ReactNode {
  const replaying = useReplaying();
  if (replaying || isDecided(run)) return null;
  const target = { runId: run.id, taskId: task.id };
  const { status } = task;
  // Retrying a task that a cancelled run never started takes the run up again.
  const leftOver = status === 'queued' && run.status === 'cancelled';
  return (
    <>
      {status === 'working' && (
        <Reply label="Message this agent" action="Send" onSend={(text) => call('task.message', { ...target, text })} />
      )}
      {task.origin !== 'ceo' && status !== 'done' && (
        <div className="buttons">
          {status === 'working' && (
            <Button icon={Square} onPress={() => call('task.stop', target)}>
              Stop
            </Button>
          )}
          {(status === 'failed' || (status === 'skipped' && !task.replaced) || leftOver) && (
            <Button icon={RotateCw} onPress={() => call('task.retry', target)}>
              Retry
            </Button>
          )}
          {(status === 'failed' || status === 'working' || (status === 'queued' && run.status === 'working')) && (
            <Button icon={SkipForward} onPress={() => call('task.skip', target)}>
              Skip
            </Button>
          )}
        </div>
      )}
    </>
  );
}
