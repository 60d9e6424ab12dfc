/** How little the first few places differ from each other. */
const DAMPING = 10;

/** Reciprocal rank fusion: one order, best first, from several whose scores have nothing in common. Earlier ones break ties. */
export function fuse<T>(rankings: readonly (readonly T[])[]): Map<T, number> {
  const scores = new Map<T, number>();
  for (const ranking of rankings) {
    for (const [place, item] of ranking.entries()) scores.set(item, (scores.get(item) ?? 0) + 1 / (DAMPING + place));
  }
  return new Map([...scores].sort((a, b) => b[1] - a[1]));
}
