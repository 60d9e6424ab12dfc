import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { FileChange, Warning } from '../../common/run/changes.ts';
import { readPackage, readText, type PackageJson, type ReadFile } from './project-files.ts';

export interface WarningInput {
  files: FileChange[];
  command: string | undefined;
  readBefore: ReadFile;
  readAfter: ReadFile;
}

const TEST_FILE =
  /(^|\/)(test_[^/]*\.py|tests?\.(py|[cm]?[jt]sx?)|[^/]*[._-](test|spec)\.\w+|[^/]*Tests?\.(java|kt|cs|php|swift))$|(^|\/)(tests?|__tests__|spec)\/.*\.([cm]?[jt]sx?|py|rs|rb|go|java|kt|php|sh|bats|exs|c|cc|cpp)$/;
const TEST_CASE =
  /^[ \t]*(?:(?:await )?(?:it|test)(?:\.(?:each|concurrent|only|skip))*[ \t]*[(`]|it ['"]|(?:async )?def test|func (?:Test|Fuzz)|#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b)/gm;
const SWITCHED_OFF =
  /\b(?:it|test|describe|suite)\.(?:skip|only|todo)\b|\bx(?:it|describe)\(|\bskip: true|@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|Disabled|Ignore)|\bt\.[Ss]kip(?:f|Now)?\(|#\[ignore/g;

/** Files that exist to configure a test runner. */
const RUNNER_SETTINGS =
  /^((vitest|jest|playwright|cypress|ava|karma)\.(config|conf|workspace|setup)\..+|\.mocharc.*|\.?pytest\.(ini|toml)|conftest\.py|tox\.ini|noxfile\.py|phpunit\.xml.*|\.rspec)$/;
/** Files that steer the check only if it runs this program. */
const PROGRAM_SETTINGS: [program: RegExp, file: RegExp][] = [
  [/\bmake\b/, /^(GNUm|[Mm])akefile$|\.mk$/],
  [/\bjust\b/, /^\.?[Jj]ustfile$/],
  [/\brake\b/, /^Rakefile$/],
  [/\bmvnw?\b/, /^pom\.xml$/],
  [/\bgradlew?\b/, /^(build|settings)\.gradle(\.kts)?$/],
  [/\btsc\b/, /^tsconfig.*\.json$/],
  [/\b(eslint|oxlint)\b/, /^(eslint\.config\.|\.eslintrc|\.oxlintrc)/],
  [/\bvitest\b/, /^vite\.config\./],
  [/\bdeno\b/, /^deno\.jsonc?$/],
  [/\b(npm|pnpm)\b/, /^\.npmrc$/],
];
/** In a file with other jobs, the sections that configure tests. */
const TEST_SECTIONS = /^\[+(?:tool[.:](?:pytest|tox|coverage)|test\])[^\n]*(?:\n(?!\[)[^\n]*)*/gm;

/** What makes a passing check worth less: the proposal changes the check itself, or takes tests away. */
export async function checkWarnings(input: WarningInput): Promise<Warning[]> {
  const top = await readPackage(input.readBefore, '.');
  const reached = input.command ? [input.command, ...Object.values(scriptsRunBy(input.command, top))].join('\n') : '';
  const warnings: Warning[] = [];
  for (const file of input.files) {
    const message = (reached && (await checkChange(file, reached, input))) || (await lostTests(file, input));
    if (message) warnings.push({ path: file.path, message });
  }
  return warnings;
}

/** The scripts that a command runs, with their hooks and the scripts that they run in turn. */
export function scriptsRunBy(command: string, manifest: PackageJson | undefined): Record<string, string> {
  const scripts = manifest?.scripts ?? {};
  const run: Record<string, string> = {};
  const lines = [command];
  for (const line of lines) {
    if (!/\b(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|concurrently|node --run)\b/.test(line)) continue;
    for (const word of wordsOf(line).map((each) => (each === 't' ? 'test' : each.replace(/^npm:/, '')))) {
      const names = word.endsWith('*')
        ? Object.keys(scripts).filter((name) => name.startsWith(word.replace(/\*+$/, '')))
        : [`pre${word}`, word, `post${word}`];
      for (const name of names) {
        const script = scripts[name];
        if (typeof script === 'string' && !Object.hasOwn(run, name)) lines.push((run[name] = script));
      }
    }
  }
  return run;
}

function wordsOf(command: string): string[] {
  return Array.from(command.matchAll(/"([^"]*)"|'([^']*)'|[^\s;&|()="']+/g), ([word, a, b]) => a ?? b ?? word).flatMap(
    (word) => [...new Set([word, ...word.split(/[\s;&|()="']+/)])],
  );
}

async function checkChange(file: FileChange, reached: string, input: WarningInput): Promise<string | undefined> {
  const old = file.from ?? file.path;
  const name = path.posix.basename(old);
  const configures = `This changes ${file.path}, which configures the check.`;
  if (name === 'package.json') {
    const before = await readPackage(input.readBefore, path.posix.dirname(old));
    if (!before) return undefined;
    const after = await readPackage(input.readAfter, path.posix.dirname(old));
    const [was, now] = [scriptsRunBy(reached, before), scriptsRunBy(reached, after)];
    const script = Object.keys({ ...was, ...now }).find((each) => was[each] !== now[each]);
    if (script) return `This changes the "${script}" script in ${old}, which the check runs.`;
    return ['jest', 'mocha', 'ava'].some((key) => !isDeepStrictEqual(before[key], after?.[key]))
      ? configures
      : undefined;
  }
  if (['pyproject.toml', 'setup.cfg', 'bunfig.toml'].includes(name)) {
    const sections = async (read: ReadFile): Promise<string> =>
      ((await readText(read, old))?.match(TEST_SECTIONS) ?? []).map((section) => section.trim()).join();
    return (await sections(input.readBefore)) === (await sections(input.readAfter)) ? undefined : configures;
  }
  const isSettings = (base: string): boolean =>
    RUNNER_SETTINGS.test(base) || PROGRAM_SETTINGS.some(([program, own]) => program.test(reached) && own.test(base));
  if (isSettings(name) || isSettings(path.posix.basename(file.path))) return configures;
  const isNamed = wordsOf(reached).some((word) => path.posix.normalize(word) === old);
  return isNamed ? `This changes ${old}, which the check's command names.` : undefined;
}

async function lostTests(file: FileChange, { readBefore, readAfter }: WarningInput): Promise<string | undefined> {
  const old = file.from ?? file.path;
  if (TEST_FILE.test(old)) {
    if (file.change === 'deleted') return `This deletes the test file ${old}.`;
    if (!TEST_FILE.test(file.path))
      return `This renames the test file ${old} to ${file.path}, where it may not be run.`;
  } else if (!old.endsWith('.rs')) return undefined; // Rust keeps tests beside the code.
  if (file.binary || file.change === 'added') return undefined;
  const [before, after] = await Promise.all([readText(readBefore, old), readText(readAfter, file.path)]);
  const growth = (pattern: RegExp): number =>
    (after?.match(pattern)?.length ?? 0) - (before?.match(pattern)?.length ?? 0);
  const removed = -growth(TEST_CASE);
  if (removed > 0) return `This removes ${removed === 1 ? 'a test' : `${removed} tests`} from ${file.path}.`;
  return growth(SWITCHED_OFF) > 0 ? `This switches tests off in ${file.path}.` : undefined;
}
