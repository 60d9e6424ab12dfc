// How the office and the status bar say numbers and states.
import type { LeftOut } from '../run/changes.ts';
import type { Usage } from '../run/events.ts';

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
export const tokens = (amount: number): string => COMPACT.format(amount).replace('K', 'k');
export const dollars = (amount: number): string => (amount > 0 && amount < 0.005 ? '<$0.01' : `$${amount.toFixed(2)}`);

/** Empty where the route reports nothing. */
export function usageText(usage: Usage): string {
  return joined(
    usage.tokens !== undefined && `${tokens(usage.tokens)} tokens`,
    usage.costUsd !== undefined && dollars(usage.costUsd),
  );
}

export const joined = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');

/** The start of a text, as one line. */
export function excerpt(text: string, length = 160): string {
  const line = text
    .trim()
    .slice(0, length * 2)
    .replace(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

/** A warning or a conflict as one line. Most name their file already. */
export const aboutFile = (path: string | undefined, sentence: string, name = path): string =>
  path && !sentence.includes(path) ? `${name}: ${sentence}` : sentence;

export const LEFT_OUT_REASONS: Record<LeftOut['reason'], string> = {
  secret: 'it holds secrets',
  ignored: 'the project ignores it',
  'too-large': 'it is too large',
  unsupported: 'it is not a kind of file that a proposal can hold',
};
