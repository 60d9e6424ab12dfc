// The edits in a reply of a model that takes no tools. All of them are valid, or none is made.
import { z } from 'zod';
import { parseAs } from '../../../common/text/parse.ts';
import { RESULT_KEYS } from '../agent-result.ts';
import { jsonIn } from '../json-in-text.ts';

const editSchema = z.object({
  path: z.string().transform((path) => path.replace(/^\.\//, '')),
  search: z.string(),
  replace: z.string(),
  delete: z.boolean().optional(),
});
const replySchema = z.looseObject({ summary: z.string(), edits: z.array(editSchema) });
type Edit = z.infer<typeof editSchema>;

/** For a server that can hold a model to it. */
export const EDITS_FORMAT = z.toJSONSchema(z.object(replySchema.shape), { io: 'input' });

export const EDITS_INSTRUCTIONS = `You cannot run commands or open other files. Reply with one JSON object and nothing else:
{"summary": "what you changed", "edits": [{"path": "src/a.js", "search": "old lines", "replace": "new lines"}]}
- "search" is copied exactly from the file, and occurs in it once.
- To create a file, leave "search" empty and put all of its text in "replace".
- To delete a file, leave both empty and add "delete": true.
- If nothing needs to change, give no edits and say why.`;

/** The edits, and the rest of the reply as a result. Throws what the model should do better. */
export function readEdits(reply: string): { edits: Edit[]; result: object & { summary: string } } {
  const found = jsonIn(reply, [...RESULT_KEYS, 'edits']);
  if (!found) throw new Error('The reply holds no JSON object with "summary" and "edits".');
  if (found.cutOff) throw new Error('The reply was cut off. Make the edits shorter.');
  const { edits, ...result } = parseAs(replySchema, found.value, 'The reply');
  return { edits, result };
}

/** Files by path. Null is one that does not exist. */
export type Texts = ReadonlyMap<string, string | null>;

/** The texts after the edits, in their order. `before` has every path that they name. */
export function applyEdits(edits: readonly Edit[], before: Texts): Texts {
  const after = new Map<string, string | null>();
  for (const edit of edits)
    after.set(edit.path, applyEdit(edit, (after.has(edit.path) ? after : before).get(edit.path) ?? null));
  return after;
}

function applyEdit({ path, search, replace, delete: deletes }: Edit, text: string | null): string | null {
  if (text === null && (deletes || search))
    throw new Error(`${path} does not exist. To create it, leave "search" empty.`);
  if (deletes) {
    if (replace) throw new Error(`The edit of ${path} both deletes it and gives it text. Do one or the other.`);
    return null;
  }
  if (!search) {
    // A small model that means to add a line would otherwise wipe the file.
    if (text?.trim()) throw new Error(`${path} exists already. Put the lines to change in "search".`);
    return replace;
  }
  const lines = search.split(/\r?\n/).map(RegExp.escape);
  // The model saw the file with plain line feeds.
  const [match, another] = text?.matchAll(new RegExp(lines.join('\\r?\\n'), 'g')) ?? [];
  if (!text || !match) throw new Error(`${path} does not hold this text. Copy it exactly:\n${search}`);
  if (another) throw new Error(`${path} holds this text more than once. Add the lines around it:\n${search}`);
  const ending = /\r?\n/.exec(text.slice(match.index))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? '\n';
  return text.slice(0, match.index) + replace.replace(/\r?\n/g, ending) + text.slice(match.index + match[0].length);
}
