import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { checkBadge, needsYou, type Need, type Run } from '../../../common/run/state.ts';
import { plural } from '../../../common/text/text.ts';
import { joined } from '../../../common/text/wording.ts';
import { call, show } from '../../app/actions.ts';
import { useOffice, useStaff } from '../../app/store.ts';
import { Avatar } from '../../art/avatar.tsx';
import { Mascot } from '../../art/mascot.tsx';
import { Button, Capped, Reply, Section } from '../parts/controls.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { authorOf, CEO, CHECK_NAMES, clockTime } from '../parts/names.ts';

/** Everything that waits for the user, in every run. Questions come first, because an agent stands still for each. */
export function NeedsYou(): ReactNode {
  const needs = needsYou(useOffice((office) => office.state));
  if (needs.length === 0) return null;
  const ordered = [
    ...needs.filter(({ kind }) => kind === 'question'),
    ...needs.filter(({ kind }) => kind !== 'question').reverse(),
  ];
  return (
    <Section id="needs" place="needs" title="Needs you" aside={<span className="badge">{needs.length}</span>}>
      <Capped items={ordered} first={5} className="waiting" label="Waiting for you">
        {(need) => (
          <li key={`${need.run.id} ${need.kind === 'question' ? need.question.id : need.kind}`}>
            {need.kind === 'question' ? <QuestionCard {...need} /> : <Decision need={need} />}
          </li>
        )}
      </Capped>
    </Section>
  );
}

function Decision({ need: { kind, run } }: { need: Exclude<Need, { kind: 'question' }> }): ReactNode {
  const detail =
    kind === 'plan'
      ? plural(run.plan?.tasks.length ?? 0, 'task')
      : joined(plural(run.proposal?.files.length ?? 0, 'file'), CHECK_NAMES[checkBadge(run)]);
  return (
    <Button kind="row" className="card" onPress={() => show(kind, run.id)}>
      <Avatar member={CEO} size={26} />
      <span className="lines">
        <strong>
          {kind === 'plan' ? 'Plan' : 'Proposal'} for request {run.id}
        </strong>
        <small>{joined(run.demo && 'Demo', detail)}</small>
      </span>
      <ChevronRight size={14} aria-hidden />
    </Button>
  );
}

export function QuestionCard({ run, question }: { run: Run; question: Run['questions'][number] }): ReactNode {
  const author = authorOf(useStaff(), run, question.taskId);
  const title = `${author?.name ?? 'Gomi'} asks`;
  const answer = (text: string): Promise<null> =>
    call('question.answer', { runId: run.id, questionId: question.id, answer: text });
  const buttons = (options: string[], kind: 'plain' | 'needs'): ReactNode =>
    options.map((option) => (
      <Button key={option} kind={kind} onPress={() => answer(option)}>
        {option}
      </Button>
    ));
  return (
    <div className="card needs question" role="group" aria-label={title}>
      <div className="who">
        {author ? <Avatar member={author} size={26} /> : <Mascot size={26} />}
        <span className="lines">
          <strong>{title}</strong>
          <small>{joined(run.demo && 'Demo', `Request ${run.id}`, clockTime(question.at))}</small>
        </span>
      </div>
      {/* A permission shows its command or host letter for letter: Markdown could hide a part of it. */}
      {question.kind === 'agent' ? <Markdown text={question.text} /> : <p className="verbatim">{question.text}</p>}
      {question.kind === 'check' ? (
        <Reply code label="Check command" action="Use this check" initial={question.suggestion} onSend={answer}>
          {/* The first option takes the suggestion as it came, and would drop the user's edit of it. */}
          {buttons(question.options.slice(1), 'plain')}
        </Reply>
      ) : (
        <div className="buttons fill">{buttons(question.options, 'needs')}</div>
      )}
      {question.kind === 'agent' && <Reply label="Your own answer" action="Answer" onSend={answer} />}
    </div>
  );
}
