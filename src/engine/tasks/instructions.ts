import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Member } from '../../common/run/staff.ts';
import { head, paragraphs } from '../../common/text/text.ts';
import type { Office } from './office.ts';

const MAX_FILE_CHARS = 40_000;
const MAX_RULE_FILES = 100;

/** A project's own file here takes the place of the bundled one with the same name. */
const PROJECT_ROLES = '.gomi-ide/roles';
const ALWAYS_READ = ['AGENTS.md', 'CLAUDE.md', '.cursorrules'];
const CURSOR_RULE = /^\.cursor\/rules\/.+\.mdc?$/i;
const NESTED_RULE = /\/(AGENTS\.md|CLAUDE\.md|\.cursor\/rules\/.+\.mdc?)$/;

type ReadText = (file: string) => Promise<string | undefined>;

/**
 * A member's standing instructions. What all members share comes first, so that a provider can cache the prefix.
 * `snapshot` is the run's, so that no agent writes another's instructions.
 */
export async function instructionsFor({ install, changes }: Office, member: Member, snapshot: string): Promise<string> {
  const entries = await changes.entries(snapshot);
  const read: ReadText = async (file) => {
    if (!entries.has(file)) return undefined;
    const bytes = await changes.readText(snapshot, file);
    if (!bytes) return `Read the start of ${file}, which is too large to be given here.`;
    if (entries.get(file)?.mode === '120000') return `See ${bytes.toString()}, which this file links to.`;
    return head(new TextDecoder().decode(bytes).replaceAll('\r\n', '\n').trim(), MAX_FILE_CHARS);
  };
  const markdown = [...entries.keys()].filter((file) => /\.mdc?$/i.test(file));
  const roleText = async (name: string): Promise<string> => {
    const own = markdown.find((file) => file.toLowerCase() === `${PROJECT_ROLES}/${name}.md`);
    return (
      (own && (await read(own))) ?? (await readFile(path.join(install.resources, 'roles', `${name}.md`), 'utf8')).trim()
    );
  };
  const [team, rules, role] = await Promise.all([
    roleText('team'),
    projectRules(markdown, read),
    roleText(member.role),
  ]);
  return paragraphs(
    team,
    rules,
    role,
    member.instructions && `The user's instructions for you:\n${member.instructions}`,
  );
}

/** The rules that always hold, whole, and for the others a line that says when to read them. */
async function projectRules(markdown: readonly string[], read: ReadText): Promise<string> {
  const whole = new Map<string, string>();
  const pointers: string[] = [];
  for (const file of [...ALWAYS_READ, ...markdown.filter((one) => CURSOR_RULE.test(one)).slice(0, MAX_RULE_FILES)]) {
    const text = (await read(file)) ?? '';
    const { body, when } = CURSOR_RULE.test(file) ? cursorRule(text) : { body: text, when: undefined };
    if (when) pointers.push(`- ${file}: ${when}`);
    // CLAUDE.md is often a copy of AGENTS.md.
    else if (body && when === undefined && !whole.has(body)) whole.set(body, file);
  }
  for (const file of markdown.filter((one) => NESTED_RULE.test(one)).slice(0, MAX_RULE_FILES)) {
    pointers.push(`- ${file}: for files in ${file.replace(NESTED_RULE, '')}/`);
  }
  return paragraphs(
    ...[...whole].map(([body, file]) => `The project's ${file}:\n${body}`),
    pointers.length > 0 && `Read these further rules of the project where they apply:\n${pointers.join('\n')}`,
  );
}

/**
 * A rule of Cursor's. `when` is missing if it always holds, and empty if it holds only on the user's mention. The front
 * matter is not YAML: Cursor writes `globs: *.ts` bare.
 */
export function cursorRule(text: string): { body: string; when?: string } {
  const [whole, front] = /^---[ \t]*\n([^]*?)^---[ \t]*$/m.exec(text.startsWith('---') ? text : '') ?? [];
  if (whole === undefined || front === undefined) return { body: text };
  const field = (name: string): string =>
    new RegExp(`^${name}:(.*(?:\\n[ \\t-].*)*)`, 'm').exec(front)?.[1]?.replace(/\s+/g, ' ').trim() ?? '';
  const body = text.slice(whole.length).trim();
  if (/^["']?true/i.test(field('alwaysApply'))) return { body };
  const when = [field('description'), field('globs') && `for files that match ${field('globs')}`];
  return { body, when: head(when.filter(Boolean).join('; '), 500) };
}
