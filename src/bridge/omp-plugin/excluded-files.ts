// Keeps secret and excluded files out of what OMP's reading tools return. Those tools run without a question.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { readExclusions } from '../../privacy/exclusions.ts';
import type { Input, Part } from './omp-api.ts';
import { editedFiles, PATCH_PATH, textOf } from './tool-kinds.ts';

/** Where a result names the files that it came from. OMP completes and splits paths, so they may not be the call's. */
const sourcesSchema = z.object({
  files: z.array(z.string()).optional(),
  resolvedPath: z.string().optional(),
  displayReadTargetLinks: z.array(z.string().nullable()).optional(),
  meta: z.object({ source: z.object({ value: z.string() }).optional() }).optional(),
});

const neverSent = (name: string): string =>
  `${name} holds secrets or is named in .gomiignore, so it is never sent to a model.`;

function exclusionsFrom(cwd: string): (name: string) => boolean {
  const isExcluded = readExclusions();
  return (name) => !/^$|:\/\//.test(name) && isExcluded(path.resolve(cwd, name.replace(/^~(?=\/)/, os.homedir())));
}

export function refuseExcluded(input: Input, cwd: string): void {
  // A path may be a list, and may end in a selector such as `:10-20` or `:raw`.
  const excluded = [...textOf(input.path).split(';'), ...(textOf(input.input).match(PATCH_PATH) ?? [])]
    .flatMap((name) => [name.trim(), name.trim().replace(/(:[^:/\\]*){1,4}$/, '')])
    .find(exclusionsFrom(cwd));
  if (excluded) throw new Error(neverSent(excluded));
}

/**
 * An edit's result quotes its file, also when it fails. For a path that does not exist, OMP looks for a file that it
 * could mean, which may be an excluded one. So such a result is cut to its first line, which says what happened.
 */
export function withoutGuessed(content: Part[], input: Input, cwd: string): Part[] {
  const isExcluded = exclusionsFrom(cwd);
  const isExact = (name = ''): boolean => name !== '' && fs.existsSync(path.resolve(cwd, name)) && !isExcluded(name);
  if (editedFiles(input).every(isExact)) return content;
  return [
    {
      type: 'text',
      text: `${content[0]?.text?.split('\n', 1)[0] ?? ''}\nName each file by its exact path to see more.`,
    },
  ];
}

/** A search loses the matches in excluded files. Any other result from such a file is withheld whole. */
export function withoutExcluded(content: Part[], details: unknown, cwd: string): Part[] {
  const { files = [], resolvedPath, displayReadTargetLinks = [], meta } = sourcesSchema.safeParse(details).data ?? {};
  const sources = [...files, resolvedPath, ...displayReadTargetLinks, meta?.source?.value];
  const excluded = new Set(sources.filter((name) => typeof name === 'string').filter(exclusionsFrom(cwd)));
  if (excluded.size === 0) return content;
  const dropped = new Set<string>();
  const kept = content.map((part) => ({ ...part, text: dropSections(part.text ?? '', excluded, dropped) }));
  const missed = [...excluded].find((name) => !dropped.has(name));
  return missed ? [{ type: 'text', text: neverSent(missed) }] : kept;
}

/** Matches are grouped as a tree of headings: `# folder/`, then `## file#TAG`. No other line starts with `#`. */
function dropSections(text: string, files: ReadonlySet<string>, dropped: Set<string>): string {
  const trail: string[] = [];
  let isDropping = false;
  const lines = text.split('\n').flatMap((line) => {
    const [, depth, name] = /^(#+) (.*?)(#[\dA-F]{4})?$/.exec(line) ?? [];
    if (!depth || name === undefined) return isDropping ? [] : [line];
    trail.splice(depth.length - 1, Infinity, name);
    isDropping = files.has(trail.join(''));
    if (!isDropping) return [line];
    dropped.add(trail.join(''));
    return [`${depth} ${name}: secret or excluded, so its matches are left out`];
  });
  return lines.join('\n');
}
