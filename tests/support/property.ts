import * as fc from 'fast-check';

/** Checks a property on the same inputs each time. FC_SEED and FC_RUNS search elsewhere, and for longer. */
export const holds = (property, numRuns = 100) =>
  fc.assert(property, { seed: Number(process.env.FC_SEED ?? 9), numRuns: Number(process.env.FC_RUNS ?? numRuns) });

export const oneOf = <Value>(...values: Value[]) => fc.constantFrom(...values);

/** Any run of these pieces. */
export const textOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces) });
