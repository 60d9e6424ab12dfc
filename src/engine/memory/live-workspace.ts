// What the user is looking at, as a hint for the ranking and as part of the CEO's brief.
import path from 'node:path';
import type { LiveWorkspace } from '../../common/protocol/memory.ts';
import { bulleted, fenced, head, paragraphs, tail } from '../../common/text/text.ts';
import { isInside, realPath } from '../../platform/real-path.ts';
import { readExclusions } from '../../privacy/exclusions.ts';
import { secrets } from '../secrets/secrets.ts';

const MAX_LISTED = 30;
const MAX_TEXT_CHARS = 4000;
/** They multiply a file's score, so they order the files that match and never bring in one that does not. */
const BOOSTS = { active: 1.3, open: 1.2, problem: 1.15, changed: 1.15, inTerminal: 1.2 };

/** The same, with paths from the workspace, and without all that lies outside it or is excluded. */
export function shareable(root: string, live: LiveWorkspace): LiveWorkspace {
  const isExcluded = readExclusions();
  const inner = (file: string): string[] => {
    const real = realPath(file);
    return isInside(root, real) && !isExcluded(file) ? [path.relative(root, real).replaceAll(path.sep, '/')] : [];
  };
  const kept = <Item extends { file: string }>(items: Item[]): Item[] =>
    items.slice(0, 10 * MAX_LISTED).flatMap((item) => inner(item.file).map((file) => ({ ...item, file })));
  return {
    folders: live.folders.filter((folder) => realPath(folder) !== root).map((folder) => path.basename(folder)),
    openFiles: live.openFiles.flatMap(inner),
    selection: kept(live.selection ? [live.selection] : [])[0],
    diagnostics: kept(live.diagnostics),
    terminal: live.terminal,
    changes: kept(live.changes),
  };
}

export function boostsOf({ openFiles, selection, diagnostics, terminal, changes }: LiveWorkspace): [string, number][] {
  const boosts = new Map<string, number>();
  const raise = (files: readonly string[], factor: number): void =>
    new Set(files).forEach((file) => boosts.set(file, (boosts.get(file) ?? 1) * factor));
  const filesOf = (items: { file: string }[]): string[] => items.map(({ file }) => file);
  raise(selection ? [selection.file] : openFiles.slice(0, 1), BOOSTS.active);
  raise(openFiles, BOOSTS.open);
  raise(filesOf(diagnostics), BOOSTS.problem);
  raise(filesOf(changes), BOOSTS.changed);
  // A stack trace may give a path from anywhere, so each of its endings is tried.
  const printed = tail(terminal?.output ?? '', MAX_TEXT_CHARS).match(/[\p{L}\p{N}_./@-]{1,300}/gu) ?? [];
  const endings = printed.flatMap((word) => word.split('/').map((_, at, parts) => parts.slice(at).join('/')));
  raise(
    endings.filter((ending) => ending.includes('.')),
    BOOSTS.inTerminal,
  );
  return [...boosts];
}

export function briefOf({ folders, openFiles, selection, diagnostics, terminal, changes }: LiveWorkspace): string {
  const list = (heading: string, items: string[]): string | false => bulleted(heading, items.slice(0, MAX_LISTED));
  const { redact } = secrets;
  return paragraphs(
    list("Other folders in the user's window, which this run cannot see or change:", folders),
    list("Open in the user's editor, the active file first:", openFiles),
    selection?.text &&
      `Selected in ${selection.file}, lines ${selection.startLine} to ${selection.endLine}:\n${fenced(head(redact(selection.text), MAX_TEXT_CHARS))}`,
    list(
      'Problems that the editor shows:',
      diagnostics.map(
        ({ file, line, severity, message }) => `${file}:${line} ${severity}: ${head(redact(message), 300)}`,
      ),
    ),
    terminal &&
      `The user's last terminal command, which ended with status ${terminal.exitCode ?? 'unknown'}:\n${fenced(`$ ${terminal.commandLine}\n${tail(redact(terminal.output), MAX_TEXT_CHARS)}`)}`,
    list(
      'Changes that are not committed:',
      changes.map(({ file, status }) => `${file} (${status})`),
    ),
  );
}
