/** The files that wait to be read. One that changes while it is being read waits again, and that reading counts for nothing. */
export interface Backlog {
  size(): number;
  paths(): string[];
  add(path: string): void;
  delete(path: string): void;
  /** Hands out files that nobody is reading. */
  lend(count: number): string[];
  /** Whether the reading of a file still counts. If so, the file waits no longer. */
  settle(loan: readonly string[], path: string): boolean;
  /** Those that were not settled wait again. */
  takeBack(loan: readonly string[]): void;
}

export function openBacklog(): Backlog {
  const free = new Set<string>();
  const lent = new Map<string, readonly string[]>();
  const settle: Backlog['settle'] = (loan, path) => lent.get(path) === loan && lent.delete(path);
  return {
    size: () => free.size + lent.size,
    paths: () => [...free, ...lent.keys()],
    add(path) {
      lent.delete(path);
      free.add(path);
    },
    delete(path) {
      lent.delete(path);
      free.delete(path);
    },
    lend(count) {
      const loan = free.values().take(count).toArray();
      for (const path of loan) {
        free.delete(path);
        lent.set(path, loan);
      }
      return loan;
    },
    settle,
    takeBack(loan) {
      for (const path of loan) if (settle(loan, path)) free.add(path);
    },
  };
}
