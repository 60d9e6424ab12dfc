import { Pause, Play, X } from 'lucide-react';
import { useEffect, useState, type CSSProperties, type ReactNode } from 'react';
import { duration } from '../../../common/text/wording.ts';
import { countBy } from '../../app/recording.ts';
import { seek, stopReplay } from '../../app/replay.ts';
import { surface, useOffice, useOnScreen, type Replay } from '../../app/store.ts';
import { Button } from '../parts/controls.tsx';

const TICK_MS = 100;
const SPEEDS = [1, 4, 16];
/** A longer silence, such as the night before an approval, is passed over. */
const MAX_SILENCE_MS = 3000;
const SLIDER_STEPS = 200;

function advance(speed: number): void {
  const { replay } = useOffice.getState();
  if (!replay) return;
  const { recording, at } = replay;
  const next = recording.events[countBy(recording, at)]?.at ?? recording.to;
  seek(recording, Math.min(recording.to, Math.max(at + TICK_MS * speed, next - MAX_SILENCE_MS)), true);
}

export function ReplayBar({ replay: { recording, at, playing, run } }: { replay: Replay }): ReactNode {
  const [speed, setSpeed] = useState(1);
  const moving = useOnScreen(surface) && playing;
  useEffect(() => {
    if (!moving) return undefined;
    const timer = setInterval(advance, TICK_MS, speed);
    return () => clearInterval(timer);
  }, [moving, speed]);

  const { from, to } = recording;
  const span = Math.max(1, to - from);
  const position = `${duration(at - from)} of ${duration(to - from)}`;
  return (
    <section className="card replay" aria-label="Replay">
      <Button
        icon={playing ? Pause : Play}
        label={playing ? 'Pause replay' : 'Play replay'}
        onPress={() => seek(recording, at >= to ? from : at, !playing)}
      />
      <span className="lines">
        <strong>Replay of request {run.id}</strong>
        <small>{position}</small>
      </span>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={position}
        style={{ '--filled': `${((at - from) / span) * 100}%` } as CSSProperties}
        max={SLIDER_STEPS}
        value={Math.round(((at - from) / span) * SLIDER_STEPS)}
        onChange={({ target }) => seek(recording, from + (target.valueAsNumber / SLIDER_STEPS) * span, false)}
      />
      <select aria-label="Speed" value={speed} onChange={({ target }) => setSpeed(Number(target.value))}>
        {SPEEDS.map((factor) => (
          <option key={factor} value={factor}>
            {factor}×
          </option>
        ))}
      </select>
      <Button icon={X} label="End replay" onPress={stopReplay} />
    </section>
  );
}
