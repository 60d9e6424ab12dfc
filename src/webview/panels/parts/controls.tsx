import { ChevronDown, ChevronRight, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, useState, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react';
import type { Place } from '../../../common/protocol/office-protocol.ts';
import { attempt, remember } from '../../app/actions.ts';
import { useOffice } from '../../app/store.ts';

export type Tone = 'done' | 'working' | 'needs' | 'failed' | 'quiet';

interface ButtonProps extends Omit<ComponentProps<'button'>, 'onClick'> {
  kind?: 'primary' | 'plain' | 'bare' | 'link' | 'row' | Tone;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** May be slow and may be refused: the button waits for it, and the office shows the reason. */
  onPress: () => unknown;
}

/** Longer than it takes for an action's events to be drawn. */
const SETTLE_MS = 200;

export function Button(props: ButtonProps): ReactNode {
  const { kind = 'plain', icon: Icon, label, onPress, className = '', children, ...rest } = props;
  const [busy, setBusy] = useState(false);
  const press = async (button: HTMLElement): Promise<void> => {
    if (busy) return;
    const around = [button.closest('section'), button.closest<HTMLElement>('.column')];
    setBusy(true);
    await attempt(onPress);
    setBusy(false);
    // A button such as Accept goes with what it settles, and the keyboard must not fall back to the top of the page.
    setTimeout(() => {
      if (button.isConnected || !document.hasFocus() || document.activeElement !== document.body) return;
      around.find((part) => part?.isConnected)?.focus({ preventScroll: true });
    }, SETTLE_MS);
  };
  return (
    <button
      type="button"
      className={`button ${kind} ${className}`}
      aria-label={label}
      title={label}
      aria-busy={busy || undefined}
      onClick={({ currentTarget }) => void press(currentTarget)}
      {...rest}
    >
      {Icon && <Icon size={14} aria-hidden />}
      {children}
    </button>
  );
}

export function Pill({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`pill ${tone}`}>{children}</span>;
}

/** Runs `arrive` when the place is asked for. Only the user's own actions ask, so the focus goes there too. */
export function usePlace(place: Place | undefined, arrive: () => HTMLElement | null): void {
  const wanted = useOffice((office) => place !== undefined && office.wanted === place);
  useEffect(() => {
    if (!wanted) return;
    useOffice.setState({ wanted: undefined });
    const element = arrive();
    element?.scrollIntoView({ block: 'nearest' });
    element?.focus({ preventScroll: true });
  });
}

interface SectionProps {
  id: string;
  title: string;
  place?: Place;
  aside?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** A titled part of a column, which stays folded if the user folds it. */
export function Section({ id, title, place, aside, actions, children }: SectionProps): ReactNode {
  const folded = useOffice((office) => office.memory.folded.includes(id));
  const section = useRef<HTMLElement>(null);
  const fold = (shut: boolean): void => {
    const others = useOffice.getState().memory.folded.filter((other) => other !== id);
    remember({ folded: shut ? [...others, id] : others });
  };
  usePlace(place, () => {
    if (folded) fold(false);
    return section.current;
  });
  return (
    <section className={`section section-${id}`} aria-label={title} tabIndex={-1} ref={section}>
      <div className="section-head">
        <h2>
          <Button
            kind="bare"
            icon={folded ? ChevronRight : ChevronDown}
            aria-expanded={!folded}
            onPress={() => fold(!folded)}
          >
            {title}
          </Button>
        </h2>
        <span className="section-aside">{aside}</span>
        {actions}
      </div>
      {!folded && <div className="section-body">{children}</div>}
    </section>
  );
}

/** Enter, but not the Enter that picks a word in an input method. */
export const isEnter = (event: KeyboardEvent): boolean => event.key === 'Enter' && !event.nativeEvent.isComposing;

interface ReplyProps {
  label: string;
  action: string;
  initial?: string;
  /** Nothing typed is an answer too. */
  optional?: boolean;
  code?: boolean;
  /** Other answers, beside the button. */
  children?: ReactNode;
  onSend: (text: string) => Promise<unknown>;
}

/** A short text and the button that sends it. The text stays if it is refused. */
export function Reply({ label, action, initial = '', optional, code, children, onSend }: ReplyProps): ReactNode {
  const [text, setText] = useState(initial);
  const button = useRef<HTMLButtonElement>(null);
  const send = async (): Promise<void> => {
    await onSend(text);
    setText(initial);
  };
  return (
    <div className="reply">
      <textarea
        rows={1}
        className={code ? 'code' : undefined}
        spellCheck={!code}
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={(event) => {
          if (!isEnter(event) || event.shiftKey) return;
          event.preventDefault();
          button.current?.click();
        }}
      />
      <Button ref={button} kind={code ? 'needs' : 'plain'} disabled={!optional && !text.trim()} onPress={send}>
        {action}
      </Button>
      {children}
    </div>
  );
}

/** A list that starts short and grows on demand, so that thousands of items cost nothing until they are wanted. */
export function Capped<T>(props: {
  items: readonly T[];
  first: number;
  className: string;
  label: string;
  children: (item: T) => ReactNode;
}): ReactNode {
  const { items, first, className, label, children } = props;
  const [limit, setLimit] = useState(first);
  return (
    <>
      <ul className={className} aria-label={label}>
        {items.slice(0, limit).map(children)}
      </ul>
      {items.length > limit && (
        <Button kind="link" onPress={() => setLimit(limit + 200)}>
          Show more ({items.length - limit})
        </Button>
      )}
    </>
  );
}

/** Text that is too long for its place, to be scrolled by keyboard too. */
export function Log({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <pre className="log" role="group" aria-label={label} tabIndex={0}>
      {children}
    </pre>
  );
}
