// Which of OMP's tool calls only read, which end in a reviewed file write, and which have to be asked about.
import type { Input } from './omp-api.ts';

/** They read, or change only the conversation. */
const HARMLESS = new Set(
  'read grep glob ast_grep web_search ask todo think yield goal checkpoint rewind context_notes new_context recall reflect'.split(
    ' ',
  ),
);
const HARMLESS_LSP =
  /^(diagnostics|definition|type_definition|implementation|references|hover|symbols|status|capabilities)$/;
const HARMLESS_HUB = /^(wait|inbox|list|jobs|cancel|ps|logs|describe)$/;
/** A line that deletes or moves a file, in the edit tool's patch syntaxes. OMP does those by itself. */
const FILE_OPERATION = /^\p{White_Space}*(REM\b|MV|\*\*\* (Delete|Move))/u;
/** A line that names a file there. */
const FILE_HEADER = /^\p{White_Space}*(\[|¶|\*\*\* )|<SM:EDIT/u;
/** The file names in the edit tool's two patch syntaxes. */
export const PATCH_PATH = /(?<=^\[).+(?=#[\da-f]{4}\]$)|(?<=^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ).+$/gim;
const FOREIGN_URL = /(?<!local):\/\//;

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

export function onlyReads(name: string, input: Input): boolean {
  if (name === 'lsp') return HARMLESS_LSP.test(textOf(input.action));
  if (name === 'hub') return HARMLESS_HUB.test(textOf(input.op));
  // Reading an ssh:// path runs a shell on that host.
  return HARMLESS.has(name) && !/ssh:\/\//i.test(JSON.stringify([input.path, input.paths]));
}

/** Whether all that the call writes goes through the plugin's file writer, or into OMP's own scratch space. */
export function onlyWritesFiles(name: string, input: Input): boolean {
  // With a colon, OMP writes to an archive, a database or a URL by other means.
  if (name === 'write') return /^local:\/\/|^(?:[a-z]:[/\\])?[^:]+$/i.test(textOf(input.path));
  if (name !== 'edit') return false;
  const lines = [input.input, input._input].flatMap((patch) => textOf(patch).split(/[\r\n]/));
  const targets = [textOf(input.path), ...lines.filter((line) => FILE_HEADER.test(line))];
  const entries = Array.isArray(input.edits) ? (input.edits as Input[]) : [];
  return (
    !lines.some((line) => FILE_OPERATION.test(line)) &&
    !entries.some(({ op, rename }) => op === 'delete' || rename) &&
    !targets.some((target) => FOREIGN_URL.test(target))
  );
}

/** The files of an edit, as the model wrote them. Undefined stands for a header in a form that only OMP can read. */
export function editedFiles(input: Input): (string | undefined)[] {
  const patch = textOf(input.input ?? input._input);
  // In that syntax, a line of context may look like another's header.
  const isHeader = patch.startsWith('*** Begin Patch') ? /^\s*\*\*\* /u : FILE_HEADER;
  const headers = patch.split(/[\r\n]/).filter((line) => isHeader.test(line) && !/^\*\*\* (Begin|End) /.test(line));
  const named = headers.map(
    (line) => line.match(PATCH_PATH)?.[0] ?? /^<SM:EDIT path="([^"]+)"( all)?>$/.exec(line)?.[1],
  );
  return input.path === undefined && named.length > 0 ? named : [textOf(input.path), ...named];
}

/** OMP keeps its rarer tools behind `write xd://NAME`. This is the call that such a write stands for. */
export function unwrapDevice(name: string, input: Input): { name: string; input: Input } {
  const device = name === 'write' && /^xd:\/\/([\w-]+)$/.exec(textOf(input.path))?.[1];
  if (!device) return { name, input };
  try {
    return { name: device, input: { ...(JSON.parse(textOf(input.content)) as object) } };
  } catch {
    return { name: device, input: { content: input.content } };
  }
}
