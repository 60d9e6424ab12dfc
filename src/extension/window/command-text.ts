// A terminal's command line and its output, as text.
import { stripVTControlCharacters } from 'node:util';

const QUOTED = /"([^"]*)"|'([^']*)'|\\(.)/gs;
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'<>|;&=()\\])+/gs;

/** Whatever in a command line may name a file: its words as a POSIX shell reads them, and as a nested or Windows one may. */
export function namesIn(commandLine: string): string[] {
  const words = (commandLine.match(SHELL_WORD) ?? []).map((word) => word.replace(QUOTED, '$1$2$3'));
  return [...new Set([...words, ...commandLine.split(/[\s"'<>|;&=()]+/)])].filter(Boolean);
}

export function plainOutput(raw: string): string {
  // Shell integration's own sequences hold characters that Node's pattern for them does not expect.
  // oxlint-disable-next-line no-control-regex
  return stripVTControlCharacters(raw.replace(/\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g, '')).replaceAll('\r\n', '\n');
}
