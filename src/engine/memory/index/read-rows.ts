import { rowsOf } from './file-rows.ts';
import { readText } from './read-file.ts';

/** A larger batch outlives the young generation, and the heap then grows. */
const BATCH_CHARS = 100_000;
export const BATCH_FILES = 12;

export interface FileRows {
  path: string;
  /** Missing if there is no such ordinary file. */
  content?: { stamp: string; rows: string[] };
}

/** Reads as many of the first files as make a batch. */
export function readRows(root: string, paths: readonly string[]): FileRows[] {
  const texts = [];
  let chars = 0;
  for (const path of paths) {
    const read = readText(root, path);
    texts.push({ path, read });
    if ((chars += read?.text.length ?? 0) > BATCH_CHARS) break;
  }
  // Each step runs on all the files before the next begins, so that its tables stay in the processor's cache.
  return texts.map(({ path, read }) => ({
    path,
    content: read && { stamp: read.stamp, rows: rowsOf(path, read.text) },
  }));
}
