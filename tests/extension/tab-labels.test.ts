import { expect, test } from 'vitest';
import { partIn, partLabel, titleIn } from '../../src/extension/review/tab-labels.ts';

test.each([' (1 file)', ' (12 Dateien)', ' (файлов: 12)', '（12 个文件）', '(파일 12개)'])(
  'a review is known by its label, which ends in %s',
  (count) => {
    const title = 'Review: run 1 of shop (2)';
    const label = title + partLabel(2, 3) + count;
    expect([titleIn(title + count), partIn(title + count)]).toEqual([title, 0]);
    expect([titleIn(label), partIn(label)]).toEqual([title, 2]);
  },
);
