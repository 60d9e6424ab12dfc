import path from 'node:path';
import { isGomiLink } from '../src/platform/gomi-link.ts';

/** What a command line asks to open: absolute paths, or one link. `args` leaves out the program. */
export function targetsIn(args: readonly string[], cwd: string): string[] {
  // On Windows a quote in a link ends its argument, so whatever else is on the line may be the link's too.
  const link = args.find(isGomiLink);
  if (link) return [link];
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const names = [...args.slice(0, end).filter((arg) => !arg.startsWith('-')), ...args.slice(end + 1)];
  return names.map((name) => path.resolve(cwd, name));
}
