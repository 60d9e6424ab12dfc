// The workbench writes its own storage only every few seconds, so a reload would lose the end of a draft.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { replacePrivateFile } from '../../platform/replace-file.ts';

const WRITE_EVERY_MS = 200;

export interface SavedMemory {
  /** Undefined where nothing readable has been saved. */
  load(folder: string): unknown;
  save(folder: string, saved: unknown): void;
  dispose(): void;
}

/** What the office remembers of each folder, in a file of its own under `dir`. */
export function openSavedMemory(dir: string): SavedMemory {
  const unwritten = new Map<string, unknown>();
  const fileOf = (folder: string): string =>
    path.join(dir, `office-${createHash('sha256').update(folder).digest('hex').slice(0, 16)}.json`);

  function write(): void {
    const due = [...unwritten];
    unwritten.clear();
    for (const [folder, saved] of due) replacePrivateFile(fileOf(folder), JSON.stringify(saved), { flush: false });
  }

  return {
    load(folder) {
      try {
        return unwritten.get(folder) ?? (JSON.parse(readFileSync(fileOf(folder), 'utf8')) as unknown);
      } catch {
        return undefined;
      }
    },
    save(folder, saved) {
      if (unwritten.size === 0) setTimeout(write, WRITE_EVERY_MS);
      unwritten.set(folder, saved);
    },
    dispose: write,
  };
}
