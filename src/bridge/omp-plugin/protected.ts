// What a standing permission never covers: deciding on a proposal, and changing Gomi's or the IDE's settings.
import path from 'node:path';
import { gomiHome } from '../../platform/home.ts';
import { isInside, realPath } from '../../platform/real-path.ts';
import { readExclusions } from '../../privacy/exclusions.ts';

const SETTINGS = /\.gomi-ide|\.gomiignore|\.vscode|\.code-workspace|\.omp\b/i;
const GOMI = /(^|[^\w.-])(gomi(\.\w+)?|cli\.mjs)($|[^\w/.-])/i;
const DECIDES = /\b(apply|undo|config|trust|omp)\b/i;

const unquoted = (text: string): string => text.replace(/\\\r?\n|["'\\]/g, '').toLowerCase();

/** Whether an edit of this file is reviewed even when the user accepts all edits. */
export function needsReview(file: string, folder: string): boolean {
  const [target, root] = [realPath(file), realPath(folder)];
  const names = [path.relative(root, target), path.relative(folder, file)];
  return (
    !isInside(root, target) ||
    isInside(gomiHome(), target) ||
    // Git's configuration and hooks run commands.
    names.some((name) => SETTINGS.test(name) || /(^|[/\\])\.git($|[/\\])/i.test(name)) ||
    readExclusions()(file)
  );
}

/**
 * Whether a shell line has to be approved each time. It errs on that side: the words count wherever they stand, so no
 * compound command or wrapper hides them, and so does a line with an expansion, whose words can differ next time.
 */
export function needsApprovalEachTime(line: string): boolean {
  const words = unquoted(line);
  const isVague = /[*?[{]|\bxargs\b/.test(words);
  return (
    /[$`]|GOMI_/.test(line) ||
    (process.platform === 'win32' && /%\w+%/.test(line)) ||
    SETTINGS.test(words) ||
    [gomiHome(), path.basename(gomiHome()) + '/'].some((home) => words.includes(unquoted(home))) ||
    (GOMI.test(words) ? DECIDES.test(words) || isVague : isVague && /\b(apply|undo|config)($|\s)/.test(words))
  );
}
