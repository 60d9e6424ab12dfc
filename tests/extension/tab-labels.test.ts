import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { partIn, partLabel, titleIn } from '../../src/extension/review/tab-labels.ts';
import { holds, oneOf, textOf } from '../support/property.ts';

test.each([' (1 file)', ' (12 Dateien)', ' (файлов: 12)', '（12 个文件）', '(파일 12개)'])(
  'a review is known by its label, which ends in %s',
  (count) => {
    const title = 'Review: run 1 of shop (2)';
    const label = title + partLabel(2, 3) + count;
    expect([titleIn(title + count), partIn(title + count)]).toEqual([title, 0]);
    expect([titleIn(label), partIn(label)]).toEqual([title, 2]);
  },
);

test('the title and the part come back from a label, whatever the folder is called', async () => {
  const folder = textOf('a', ' ', '(', ')', '（', '2', ' (3 files)', ', part ', ' of ').map((name) => `${name}x`);
  await holds(
    fc.property(folder, fc.nat(30), fc.nat(30), oneOf(' (1 file)', '（12 个文件）'), (name, part, more, count) => {
      const title = `Review: run 1 of ${name}`;
      const label = title + partLabel(part, part + 1 + more) + count;
      expect([titleIn(label), partIn(label)]).toEqual([title, part]);
    }),
  );
});
