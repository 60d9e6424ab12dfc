import { expect, test } from 'vitest';
import { reduce } from '../../src/common/run/reducer.ts';
import { FOUNDING_STAFF } from '../../src/common/run/staff.ts';
import { EMPTY_STATE } from '../../src/common/run/state.ts';

test('a role that is newer than the stored staff gets its head, so that its tasks do not wait for ever', () => {
  const stored = FOUNDING_STAFF.slice(0, -1).map((member) => ({ ...member, name: 'Renamed' }));
  const { staff } = reduce(EMPTY_STATE, { type: 'staff.changed', staff: stored, seq: 1, at: 0 });
  expect(staff).toEqual([...stored, FOUNDING_STAFF.at(-1)]);
});
