import { accessSync, constants } from 'node:fs';
import path from 'node:path';

interface SystemProgram {
  /** The names that it goes by, best first. */
  names: readonly string[];
  apt: string;
  brew?: string;
  winget?: string;
  /** Where installers on macOS and Windows put it without adding it to the PATH, under a folder of applications. */
  installed?: Partial<Record<NodeJS.Platform, readonly string[]>>;
}

const SYSTEM_PROGRAMS = {
  git: { names: ['git'], apt: 'git', brew: 'git', winget: 'Git.Git', installed: { win32: ['Git/cmd/git.exe'] } },
  bubblewrap: { names: ['bwrap'], apt: 'bubblewrap' },
  dpkg: { names: ['dpkg-deb'], apt: 'dpkg' },
  strip: { names: ['strip'], apt: 'binutils' },
  xz: { names: ['xz'], apt: 'xz-utils' },
  chromium: {
    names: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge', 'brave-browser'],
    apt: 'chromium',
    brew: '--cask chromium',
    winget: 'Google.Chrome',
    installed: {
      darwin: ['Chromium', 'Google Chrome', 'Microsoft Edge', 'Brave Browser'].map(
        (name) => `${name}.app/Contents/MacOS/${name}`,
      ),
      win32: ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'],
    },
  },
} satisfies Record<string, SystemProgram>;

export type ProgramName = keyof typeof SYSTEM_PROGRAMS;

/** The path of a system program, or undefined if it is not installed. */
export function findProgram(program: ProgramName, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const { names, installed }: SystemProgram = SYSTEM_PROGRAMS[program];
  const applications =
    process.platform === 'win32' ? [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA] : ['/Applications'];
  const elsewhere = (installed?.[process.platform] ?? []).flatMap((name) =>
    applications.flatMap((dir) => (dir ? path.join(dir, name) : [])),
  );
  return findOnPath(names, env, ['.exe']) ?? elsewhere.find(isExecutable);
}

/** The first of these programs that is on the PATH. npm installs its own as `.cmd` on Windows. */
export function findOnPath(
  names: readonly string[],
  env: NodeJS.ProcessEnv,
  windowsEndings = ['.exe', '.cmd'],
): string | undefined {
  // A relative entry would let the current project supply the program.
  const dirs = (env.PATH ?? '').split(path.delimiter).filter((dir) => path.isAbsolute(dir));
  const files = process.platform === 'win32' ? names.flatMap((name) => windowsEndings.map((end) => name + end)) : names;
  return files.flatMap((file) => dirs.map((dir) => path.join(dir, file))).find(isExecutable);
}

export function installCommand(program: ProgramName): string {
  const { apt, brew, winget }: SystemProgram = SYSTEM_PROGRAMS[program];
  if (process.platform === 'win32' && winget) return `winget install ${winget}`;
  return process.platform === 'darwin' && brew ? `brew install ${brew}` : `sudo apt-get install ${apt}`;
}

export function requirePrograms(programs: readonly ProgramName[]): void {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length === 0) return;
  throw new Error(
    missing.map((name) => `${name} is not installed. Install it with: ${installCommand(name)}`).join('\n'),
  );
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
