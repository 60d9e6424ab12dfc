import { Check, Download, FileDiff, GitMerge, History, Lock, Play, Undo2, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Proposal } from '../../../common/run/changes.ts';
import type { OfficeCommand } from '../../../common/protocol/office-protocol.ts';
import { canUndo, isActive, isReviewable, UNDO_DAYS, type Run } from '../../../common/run/state.ts';
import { plural } from '../../../common/text/text.ts';
import { aboutFile, dollars, duration, joined, LEFT_OUT_REASONS, tokens } from '../../../common/text/wording.ts';
import { runCommand } from '../../app/actions.ts';
import { useOffice, useReplaying, useRun } from '../../app/store.ts';
import { CheckCard } from './check.tsx';
import { Button, Capped, Pill, Section } from '../parts/controls.tsx';
import { ChangedFiles, LineCounts, ProposedFiles } from '../parts/files.tsx';
import { Markdown } from '../parts/markdown.tsx';
import { RUN_STATES } from '../parts/names.ts';
import { DemoLabel } from '../run/run-heading.tsx';

export function ProposalSection(): ReactNode {
  const run = useRun();
  if (!run?.proposal) return null;
  const { name, tone } = RUN_STATES[run.status];
  return (
    <Section id="proposal" place="proposal" title="Proposal" actions={<Pill tone={tone}>{name}</Pill>}>
      <ProposalCard key={run.id} run={run} proposal={run.proposal} />
    </Section>
  );
}

function ProposalCard({ run, proposal }: { run: Run; proposal: Proposal }): ReactNode {
  const replaying = useReplaying();
  const { files, tree, revision, warnings, leftOut } = proposal;
  const open = isReviewable(run) && !replaying;
  // The report ends with these too, but a long one is folded.
  const unmet = open && run.review?.tree === tree ? run.review.verdicts.filter(({ met }) => !met) : [];
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return (
    <div className="card proposal">
      {run.report && !isActive(run) && <Report text={run.report} />}
      <p className="totals muted">
        {joined(plural(files.length, 'file'), revision > 1 && `revision ${revision}`)}
        {run.demo && <DemoLabel />}
        <LineCounts added={sum('added')} removed={sum('removed')} />
      </p>
      {open ? <ProposedFiles runId={run.id} tree={tree} files={files} /> : <ChangedFiles files={files} />}
      <Notice
        failed
        title="QA finds these not met"
        lines={unmet.map(({ criterion, reason }) => `${criterion}: ${reason}`)}
      />
      <Notice title="Before you approve" lines={warnings.map(({ path, message }) => aboutFile(path, message))} />
      <Notice
        title="Written but left out"
        lines={leftOut.map(({ path, reason }) => `${path}: ${LEFT_OUT_REASONS[reason]}`)}
      />
      <Notice
        failed
        title="Conflicts: nothing was written"
        lines={run.conflicts.map(({ path, reason }) => aboutFile(path, reason))}
      >
        {open && <ConflictActions run={run} />}
      </Notice>
      <Notice title="Run this next" lines={run.reminders} />
      {(run.check || run.checking !== undefined || isReviewable(run)) && (
        <CheckCard run={run} tree={tree} open={open} />
      )}
      <Figures run={run} />
      {open && <Decision run={run} tree={tree} />}
      {!replaying && run.status === 'applied' && <Applied run={run} />}
    </div>
  );
}

const LONG_REPORT_CHARS = 320;

function Report({ text }: { text: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const long = text.length > LONG_REPORT_CHARS;
  return (
    <div role="group" aria-label="The CEO’s report">
      <div className={long && !whole ? 'clipped' : undefined} onFocus={() => setWhole(true)}>
        <Markdown text={text} />
      </div>
      {long && (
        <Button kind="link" aria-expanded={whole} onPress={() => setWhole(!whole)}>
          {whole ? 'Show less' : 'Read the whole report'}
        </Button>
      )}
    </div>
  );
}

function Notice(props: { title: string; lines: string[]; failed?: boolean; children?: ReactNode }): ReactNode {
  const { title, lines, failed, children } = props;
  if (lines.length === 0) return null;
  return (
    <div className={`card notice ${failed ? 'failed' : 'quiet'}`}>
      <strong>{title}</strong>
      <Capped items={[...new Set(lines)]} first={5} className="bullets" label={title}>
        {(line) => <li key={line}>{line}</li>}
      </Capped>
      {children}
    </div>
  );
}

const commandOn = (run: Run, command: OfficeCommand) => (): Promise<unknown> => runCommand(command, run.id);

function ConflictActions({ run }: { run: Run }): ReactNode {
  return (
    <div className="buttons fill">
      {run.conflicts.some(({ mergeable }) => mergeable) && (
        <Button icon={GitMerge} onPress={commandOn(run, 'gomi.resolveConflicts')}>
          Resolve
        </Button>
      )}
      <Button onPress={commandOn(run, 'gomi.sendBack')}>Send back</Button>
    </div>
  );
}

function Figures({ run: { usage, workedMs, busySince } }: { run: Run }): ReactNode {
  const figures = [
    ['Tokens', usage.tokens !== undefined && tokens(usage.tokens)],
    ['Cost', usage.costUsd !== undefined && dollars(usage.costUsd)],
    ['Time', busySince === undefined && duration(workedMs ?? 0)],
  ] as const;
  return (
    <dl className="figures">
      {figures.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Decision({ run, tree }: { run: Run; tree: string }): ReactNode {
  const unseen = useOffice((office) => office.surroundings.requirePreview) && run.viewedTree === undefined;
  const lastLook = run.viewedTree === tree ? run.previouslyViewedTree : run.viewedTree;
  return (
    <>
      <div className="decision">
        <Button kind="primary" icon={FileDiff} onPress={commandOn(run, 'gomi.review')}>
          Review diff
        </Button>
        <div className="buttons fill">
          <Button kind="done" icon={Check} disabled={unseen} onPress={commandOn(run, 'gomi.approve')}>
            Approve
          </Button>
          <Button kind="failed" icon={X} onPress={commandOn(run, 'gomi.reject')}>
            Reject
          </Button>
        </div>
        <small className="promise">
          <Lock size={12} aria-hidden />
          {unseen ? 'Review the diff to enable Approve.' : 'Nothing is written until you approve.'}
        </small>
      </div>
      <div className="buttons centred">
        <Button kind="link" icon={Play} onPress={commandOn(run, 'gomi.try')}>
          Try it
        </Button>
        <Button kind="link" icon={Download} onPress={commandOn(run, 'gomi.savePatch')}>
          Save as patch
        </Button>
        {lastLook !== undefined && (
          <Button kind="link" icon={History} onPress={commandOn(run, 'gomi.reviewChanges')}>
            Changes since last look
          </Button>
        )}
      </div>
    </>
  );
}

function Applied({ run }: { run: Run }): ReactNode {
  const [now] = useState(Date.now);
  return canUndo(run, now) ? (
    <div className="decision">
      <Button
        icon={Undo2}
        title="Takes this change back and keeps your later edits"
        onPress={commandOn(run, 'gomi.undo')}
      >
        Undo
      </Button>
    </div>
  ) : (
    <small>Undo lasts {UNDO_DAYS} days, and they have passed.</small>
  );
}
