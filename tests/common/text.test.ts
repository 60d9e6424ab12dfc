import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { head, tail } from '../../src/common/text/text.ts';

test('a cut never leaves half a character, which providers refuse in a request', async () => {
  expect([head('a😀b', 2), tail('a😀b', 2), head('a😀b', 3)]).toEqual(['a…', '…b', 'a😀…']);
  const isWhole = (text: string, max: number) => head(text, max).isWellFormed() && tail(text, max).isWellFormed();
  await fc.assert(fc.property(fc.string({ unit: 'binary' }), fc.integer({ min: 1, max: 20 }), isWhole), { seed: 1 });
});
