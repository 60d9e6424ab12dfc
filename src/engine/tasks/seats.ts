import type { Role } from '../../common/run/roles.ts';
import { isAsleep, isHead, type Member } from '../../common/run/staff.ts';
import type { EventLog } from '../log/event-log.ts';
import { concurrencyOf } from '../policy/admission.ts';
import { routeOf } from './attend.ts';

export interface Seat extends Disposable {
  member: Member;
}

export interface Seats {
  /** Waits until a member of the department can take a task of this run. */
  take(runId: string, role: Role, signal: AbortSignal): Promise<Seat>;
}

interface Waiter {
  runId: string;
  role: Role;
  seat(seat: Seat): void;
}

/**
 * The queue of all of a workspace's runs. The heads share `concurrency` seats, and one head may hold several. Each hire
 * has one more seat of their own. A free seat goes to the run that has the fewest. A route may have a limit of its own.
 */
export function openSeats(log: EventLog): Seats {
  const taken = new Set<{ runId: string; member: Member }>();
  const waiters = new Set<Waiter>();
  const heldBy = (runId: string): number => [...taken].filter((seat) => seat.runId === runId).length;

  function memberFor({ runId, role }: Waiter): Member | undefined {
    const { staff, settings } = log.state();
    const { paused, options } = log.run(runId);
    if (paused || isAsleep(staff, role) || heldBy(runId) >= (options.concurrency ?? Infinity)) return undefined;
    const seats = [...taken];
    const headsHaveRoom =
      seats.filter(({ member }) => isHead(member)).length < Math.max(settings.concurrency, options.concurrency ?? 0);
    const routeHasRoom = (member: Member): boolean => {
      const route = routeOf(log.run(runId), member);
      const busy = seats.filter((seat) => routeOf(log.run(seat.runId), seat.member).name === route.name).length;
      return busy === 0 || busy < concurrencyOf(route, process.env);
    };
    const able = staff.filter(
      (member) => member.role === role && (headsHaveRoom || !isHead(member)) && routeHasRoom(member),
    );
    return able.find(({ id }) => !seats.some(({ member }) => member.id === id)) ?? able.find(isHead);
  }

  function fill(): void {
    for (const waiter of [...waiters].sort((a, b) => heldBy(a.runId) - heldBy(b.runId))) {
      const member = memberFor(waiter);
      if (!member) continue;
      const seat = { runId: waiter.runId, member };
      taken.add(seat);
      waiters.delete(waiter);
      waiter.seat({
        member,
        [Symbol.dispose]() {
          taken.delete(seat);
          fill();
        },
      });
      return fill();
    }
  }

  log.listen(({ type }) => {
    if (type === 'run.resumed' || type === 'staff.changed' || type === 'settings.changed') fill();
  });

  return {
    async take(runId, role, signal) {
      signal.throwIfAborted();
      const { promise, resolve, reject } = Promise.withResolvers<Seat>();
      const waiter = { runId, role, seat: resolve };
      const leave = (): void => {
        waiters.delete(waiter);
        reject(signal.reason);
      };
      signal.addEventListener('abort', leave);
      waiters.add(waiter);
      fill();
      return promise.finally(() => signal.removeEventListener('abort', leave));
    },
  };
}
