// Failures of a check that say nothing of the proposal, and that no agent can repair.
import { scriptsRunBy } from './check-warnings.ts';
import type { Findings } from './findings.ts';
import { readPackage, type ReadFile } from './project-files.ts';

/** Steps that only prepare the next one. */
const PREPARING = /(?<=^|[(;&])\s*(cd|pushd|export|source|\.) [^;&|]*&&|&& popd\b/gm;
const COMPILER_ERROR = / TS\d+: /;

export const STOPPED_EARLY =
  'The check fails without this change too, and nothing shows that a test has run. A step that fails before `&&` keeps the later ones from running, so a break there would go unseen. Mend that step, or edit the command so that it goes on: `failed=0; FIRST || failed=1; SECOND || failed=1; exit $failed`.';

/** Whether a failing check has steps that wait for others, in its command or its scripts, and shows no sign of a test. */
export async function mayHaveSkippedTests(command: string, read: ReadFile, findings: Findings): Promise<boolean> {
  if (findings.passed > 0 || findings.failures.some((name) => !COMPILER_ERROR.test(name))) return false;
  const scripts = scriptsRunBy(command, await readPackage(read, '.'));
  const hasHook = Object.keys(scripts).some((name) => Object.hasOwn(scripts, `pre${name}`));
  return hasHook || [command, ...Object.values(scripts)].some((line) => chains(line));
}

function chains(line: string): boolean {
  const rest = line.replace(PREPARING, ';');
  return rest === line ? line.includes('&&') : chains(rest);
}

/** How package managers say that a registry wants a login. A test's own 401 must not match, so each has its tool's words. */
const LOGIN_REFUSALS = [
  /^npm (error|ERR!) code (E401|E403|ENEEDAUTH)$/m,
  /\bERR_PNPM_FETCH_40[13]\b|\bYN0041\b|^error: GET https?:\S+ - 40[13]$/m,
  /^(User for \S+: |WARNING: 401 Error, Credentials not correct)/m,
  /^(go|\s+server response): .*\b(401 Unauthorized|403 Forbidden)|^\s*fatal: could not read Username for /m,
  /^\s*(no token found for|token rejected for) `|^Authentication is required for \S+\.$/m,
  /Could not (transfer artifact|GET|HEAD) .*\b40[13]\b/,
];
/** npm's registry hides a private package from whoever has no login. */
const HIDDEN_PACKAGE = /\b404\b.*\/@[\w.-]+%2f/i;

const GET_IT_YOURSELF =
  'Your registry logins never enter a sandbox, but what is installed in your workspace does. Install the package there yourself, then check again. Or apply with --force, and install afterwards.';

export const wantsLogin = (log: string): boolean => LOGIN_REFUSALS.some((refusal) => refusal.test(log));

/** What to do if the log shows a registry that wants a login, or one that may. */
export function loginAdvice(log: string): string | undefined {
  if (wantsLogin(log)) return `A package registry asks for a login. ${GET_IT_YOURSELF}`;
  return HIDDEN_PACKAGE.test(log) ? `If that package is private, it needs a login. ${GET_IT_YOURSELF}` : undefined;
}
