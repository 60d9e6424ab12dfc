// The files that notes concern.
import path from 'node:path';
import { MAX_TEXT_BYTES } from '../../../merge/text-limits.ts';
import { isSecretFile } from '../../../privacy/secret-files.ts';
import { entryOnDisk, isGone, isUnreadable, stampOf, statOf } from '../../files/disk.ts';
import { isInnerPath } from '../../files/names.ts';

/** Where notes are exported to. */
export const SHARED_NOTES_FOLDER = '.gomi-ide/memory';

/** The paths as the workspace spells them. A line number goes, and so does a file that is secret or lies outside. */
export function inWorkspace(root: string, files: readonly string[]): string[] {
  const relative = files.map((file) =>
    path.relative(root, path.resolve(root, file.replace(/:\d+([:-]\d+)?$/, ''))).replaceAll(path.sep, '/'),
  );
  return [...new Set(relative)].filter((file) => isInnerPath(file) && !isSecretFile(file));
}

/** Gives a value that differs whenever a file's bytes do, and is empty if there is no such file. */
export function contentReader(root: string): (file: string) => string {
  const known = new Map<string, { stamp: string; content: string }>();
  return (file) => {
    try {
      const stats = statOf(root, file);
      if (!stats) return '';
      if (stats.isDirectory()) return 'folder';
      if (stats.size > MAX_TEXT_BYTES) return `${stats.size} ${stats.mtimeMs}`;
      const stamp = stampOf(stats);
      if (!stamp || known.get(file)?.stamp !== stamp)
        known.set(file, { stamp, content: entryOnDisk(root, file)?.id ?? '' });
      return known.get(file)?.content ?? '';
    } catch (error) {
      if (isGone(error) || isUnreadable(error)) return '';
      throw error;
    }
  };
}
