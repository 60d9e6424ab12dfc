/** One line of the table that `npm run bench` prints. */
export interface Row {
  work: string;
  value: number;
  unit: string;
  /** The peer's figure from the same run, in the same unit. With it, `atMost` is a ratio. */
  baseline?: { name: string; value: number };
  atMost?: number;
}

/** `args` are the words after its name on the command line. */
export type Bench = (args: readonly string[]) => Promise<Row[]>;

export function percentile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * fraction) - 1] ?? Number.NaN;
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median of each measurement over alternating rounds, so that a noisy moment hits all of them alike. */
export async function medians(rounds: number, measurements: readonly (() => Promise<number>)[]): Promise<number[]> {
  const samples = measurements.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measurements.entries()) samples[index]?.push(await measure());
  }
  return samples.map((values) => percentile(values, 0.5));
}
