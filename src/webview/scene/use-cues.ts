import { useEffect, useRef, useState, type RefObject } from 'react';
import type { RunEvent } from '../../common/run/events.ts';
import type { Run } from '../../common/run/state.ts';
import { MAX_BUBBLES } from './bubble-layout.ts';
import { arrivals, cueOf, type Cue } from './cues.ts';
import type { Director } from './director.ts';

export interface Speech {
  /** Of the event that it comes from. */
  seq: number;
  memberId: string;
  /** Who handed the work over. */
  from?: string;
  text: string;
  until: number;
}

const SPEECH_MS = 6000;
const MAX_SPEECH_LENGTH = 120;

function speechOf(cue: Cue, seq: number): Speech[] {
  const spoken = { seq, text: cue.text.slice(0, MAX_SPEECH_LENGTH), until: performance.now() + SPEECH_MS };
  if (cue.kind === 'handoff') return [{ ...spoken, memberId: cue.to, from: cue.from }];
  return cue.kind === 'remark' || (cue.kind === 'note' && cue.important) ? [{ ...spoken, memberId: cue.from }] : [];
}

function latestOfEach(speeches: readonly Speech[]): Speech[] {
  const isLatest = (speech: Speech): boolean => speeches.findLast((one) => one.memberId === speech.memberId) === speech;
  return speeches.filter(isLatest).slice(-MAX_BUBBLES);
}

const SILENCE: readonly Speech[] = [];

/** Hands newly arrived events to the director, and returns what is being said. */
export function useCues(
  director: RefObject<Director | undefined>,
  run: Run | undefined,
  events: readonly RunEvent[],
  watched: boolean,
): readonly Speech[] {
  const [speeches, setSpeeches] = useState(SILENCE);
  const last = useRef<RunEvent>(undefined);

  useEffect(() => {
    const fresh = watched ? arrivals(last.current, events) : undefined;
    last.current = watched ? events.at(-1) : undefined;
    if (!fresh || !run) {
      director.current?.snap();
      setSpeeches(SILENCE);
    } else if (fresh.length > 0) {
      const cued = fresh.flatMap((event) => {
        const cue = cueOf(event, run);
        return cue ? [{ cue, seq: event.seq }] : [];
      });
      director.current?.act(cued.map(({ cue }) => cue));
      const said = cued.flatMap(({ cue, seq }) => speechOf(cue, seq));
      if (said.length > 0) setSpeeches((before) => latestOfEach([...before, ...said]));
    }
  }, [director, run, events, watched]);

  useEffect(() => {
    const [oldest] = speeches;
    if (!oldest) return undefined;
    const timer = setTimeout(
      () => setSpeeches((all) => all.filter((one) => one !== oldest)),
      oldest.until - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [speeches]);

  return speeches;
}
