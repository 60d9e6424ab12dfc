import { Check, FileDiff, ListChecks, MessageSquareText } from 'lucide-react';
import type { ReactNode } from 'react';

const STEPS = [
  [MessageSquareText, 'Ask', 'Describe a change. The CEO reads the project and drafts a plan.'],
  [ListChecks, 'Accept the plan', 'Edit it first if you like. The team then works in private copies.'],
  [FileDiff, 'Review one diff', 'Their work is merged, and your project’s check runs on it.'],
  [Check, 'Approve', 'Only now are your files written. Undo takes it back.'],
] as const;

/** What stands in the plan's place until there is a request: the four steps that Gomi Guide counts. */
export function HowItGoes(): ReactNode {
  return (
    <ol className="steps" aria-label="How a request goes">
      {STEPS.map(([Icon, title, text]) => (
        <li key={title}>
          <Icon size={30} aria-hidden />
          <strong>{title}</strong>
          <small>{text}</small>
        </li>
      ))}
    </ol>
  );
}
