import { ArrowLeft } from 'lucide-react';
import { Fragment, useEffect, useRef, useState, type ReactNode } from 'react';
import { ROLE_INFO } from '../../../common/run/roles.ts';
import { routeTitle } from '../../../common/routes/routes.ts';
import type { Member } from '../../../common/run/staff.ts';
import type { Run, Task } from '../../../common/run/state.ts';
import { joined, usageText } from '../../../common/text/wording.ts';
import { call, openMember } from '../../app/actions.ts';
import { useReplaying, useRun, useStaff } from '../../app/store.ts';
import { useLoaded } from '../../app/use-loaded.ts';
import { Avatar } from '../../art/avatar.tsx';
import { memberStatus } from '../../scene/member-status.ts';
import { Button, Section } from '../parts/controls.tsx';
import { ChangedFiles } from '../parts/files.tsx';
import { MemberSettings, StaffingButton } from './member-settings.tsx';
import { QuestionCard } from '../request/needs-you.tsx';
import { TaskControls } from '../parts/task-controls.tsx';
import { Transcript } from './transcript.tsx';

/** One member: their live transcript, their changes so far, and how they are set up. */
export function MemberDesk({ member, taskId }: { member: Member; taskId?: string }): ReactNode {
  const run = useRun();
  const replaying = useReplaying();
  const status = memberStatus(member, useStaff(), run);
  const tasks = run?.tasks.filter(({ memberId }) => memberId === member.id) ?? [];
  const [chosen, setChosen] = useState(taskId);
  const task = tasks.find(({ id }) => id === chosen) ?? tasks.find((own) => own === status.task) ?? tasks.at(-1);
  const back = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    if (document.hasFocus()) back.current?.focus();
    return () => {
      const lost = document.hasFocus() && document.activeElement === document.body;
      if (lost && opener instanceof HTMLElement) opener.focus();
    };
  }, []);

  return (
    <section
      className="desk"
      aria-label={`${member.name}’s desk`}
      onKeyDown={({ key }) => key === 'Escape' && openMember(undefined)}
    >
      <div className="who desk-head">
        <Button ref={back} kind="bare" icon={ArrowLeft} label="Back" onPress={() => openMember(undefined)} />
        <Avatar member={member} size={36} />
        <div className="lines">
          <h2>{member.name}</h2>
          <small>{status.text}</small>
        </div>
        <StaffingButton member={member} />
      </div>
      {run?.questions
        .filter(({ taskId }) => !replaying && (taskId ? tasks.some(({ id }) => id === taskId) : member.id === 'ceo'))
        .map((question) => (
          <QuestionCard key={question.id} run={run} question={question} />
        ))}
      <Section id="transcript" title="Transcript">
        {run && task ? (
          <>
            {tasks.length > 1 && (
              <select aria-label="Task" value={task.id} onChange={({ target }) => setChosen(target.value)}>
                {tasks.map(({ id, title }) => (
                  <option key={id} value={id}>
                    {title}
                  </option>
                ))}
              </select>
            )}
            <small>{joined(task.route && routeTitle(task.route), usageText(task.usage))}</small>
            <Fragment key={`${run.id} ${task.id}`}>
              <Transcript runId={run.id} task={task} />
              <TaskControls run={run} task={task} />
            </Fragment>
          </>
        ) : (
          <p className="muted">
            No task {run ? 'in this run' : 'yet'}. {ROLE_INFO[member.role].title}: {ROLE_INFO[member.role].duty}.
          </p>
        )}
      </Section>
      {run && task && !ROLE_INFO[member.role].readOnly && (
        <Section id="changes" title="Changes so far">
          <Changes key={`${run.id} ${task.id}`} run={run} task={task} live={task.status === 'working' && !replaying} />
        </Section>
      )}
      <Section id="settings" title="Route and instructions">
        <MemberSettings member={member} />
      </Section>
    </section>
  );
}

function Changes({ run, task, live }: { run: Run; task: Task; live: boolean }): ReactNode {
  // The copy is read again when a tool call starts or ends, which is when it can have changed.
  const { value, error } = useLoaded(`${live} ${task.doing}`, async () =>
    live ? call('task.changes', { runId: run.id, taskId: task.id }) : [],
  );
  const files = task.result?.files ?? value;
  if (!files) return <p className={error ? 'text-failed' : 'muted'}>{error ?? 'Reading their copy…'}</p>;
  return files.length > 0 ? <ChangedFiles files={files} /> : <p className="muted">No file has changed.</p>;
}
