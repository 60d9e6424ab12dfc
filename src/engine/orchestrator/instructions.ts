import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Member } from '../../common/staff.ts';
import { head, paragraphs } from '../../common/text.ts';
import type { Office } from './office.ts';

const MAX_FILE_CHARS = 40_000;

/** A member's standing instructions. What all members share comes first, so that a provider can cache the prefix. */
export async function instructionsFor({ install, changes }: Office, member: Member, tree: string): Promise<string> {
  const fromProject = async (file: string): Promise<string | undefined> => {
    const bytes = await changes.read(tree, file);
    return bytes && head(new TextDecoder().decode(bytes).trim(), MAX_FILE_CHARS);
  };
  const bundled = async (name: string): Promise<string> =>
    (await readFile(path.join(install.resources, 'roles', `${name}.md`), 'utf8')).trim();
  const [team, agents, claude, role] = await Promise.all([
    bundled('team'),
    fromProject('AGENTS.md'),
    fromProject('CLAUDE.md'),
    bundled(member.role),
  ]);
  return paragraphs(
    team,
    agents && `The project's AGENTS.md:\n${agents}`,
    claude && `The project's CLAUDE.md:\n${claude}`,
    role,
    member.instructions && `The user's instructions for you:\n${member.instructions}`,
  );
}
