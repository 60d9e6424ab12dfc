import { attribute, displayPath, escapeTags, selectedLines, selectionTag } from '../protocol/markup.ts';
import { SEVERITIES } from '../methods/shapes.ts';
import type { EditorState } from './ide-link.ts';

const SHOWN_SELECTION_CHARS = 2000;
const SHOWN_TABS = 10;
const SHOWN_MESSAGE_CHARS = 500;

/** The file that the user is in, with the selection if it is in that file. A closed file is never it. */
export function focusOf({ editors, selection }: EditorState, cwd: string): string | undefined {
  if (selection && editors.some(({ uri }) => uri === selection.uri)) {
    return `${displayPath(selection.uri, cwd)} (${selection.text ? 'selected' : 'cursor on'} ${selectedLines(selection)})`;
  }
  const active = editors.find(({ isActive }) => isActive);
  return active && displayPath(active.uri, cwd);
}

/** The `<ide-context>` message for a guarded state, or undefined if there is nothing to say. */
export function ideContext(ideName: string, state: EditorState, cwd: string): string | undefined {
  const { editors, selection, diagnostics, counts } = state;
  const lines: string[] = [];
  const focus = focusOf(state, cwd);
  if (focus) lines.push(`Active file: ${focus}`);
  if (selection?.text && editors.some(({ uri }) => uri === selection.uri)) {
    lines.push(selectionTag(selection, SHOWN_SELECTION_CHARS));
  }
  if (editors.length > 0) {
    const tabs = editors.slice(0, SHOWN_TABS).map(({ uri }) => displayPath(uri, cwd));
    if (editors.length > SHOWN_TABS) tabs.push(`and ${editors.length - SHOWN_TABS} more`);
    lines.push(`Open tabs: ${tabs.join(', ')}`);
  }
  if (diagnostics.length > 0) {
    const totals = SEVERITIES.filter((name) => counts[name] > 0).map((name) => `${name} ${counts[name]}`);
    lines.push(`Diagnostics: ${totals.join(', ')}`);
    for (const { uri, range, severity, message } of diagnostics) {
      const text = escapeTags(message.slice(0, SHOWN_MESSAGE_CHARS).toWellFormed().replace(/\s+/g, ' '));
      lines.push(
        `- ${displayPath(uri, cwd)}:${range.start.line + 1}:${range.start.character + 1} ${severity}: ${text}`,
      );
    }
  }
  if (lines.length === 0) return undefined;
  return [`<ide-context source="${attribute(ideName)}">`, ...lines, '</ide-context>'].join('\n');
}
