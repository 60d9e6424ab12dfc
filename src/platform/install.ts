import path from 'node:path';

/** Gomi's own programs: the bundle's name in `lib/`, and its entry point. */
export const PROGRAMS = {
  cli: 'src/cli/main.ts',
  engine: 'src/engine/main.ts',
  'index-reader': 'src/engine/memory/index/reader.ts',
  'index-worker': 'src/engine/memory/index/worker.ts',
  'sandbox-init': 'src/engine/sandbox/programs/init.ts',
  'sandbox-pty': 'src/engine/sandbox/programs/pty.ts',
  'sandbox-reaper': 'src/engine/sandbox/programs/reaper.ts',
  'sandbox-terminal': 'src/engine/sandbox/programs/terminal.ts',
  workbench: 'src/workbench/main.ts',
  'workbench-child': 'src/workbench/child.ts',
  'demo-agent': 'src/demo/main.ts',
  'omp-wait-for-tools': 'src/engine/agents/omp/omp-wait-for-tools.ts',
  'omp-gateway': 'src/engine/agents/omp/omp-gateway.ts',
  'omp-guard': 'src/engine/agents/omp/omp-guard.ts',
};

/** Where the parts of a built product lie. Everything is relative to `root`, so the folder can be moved. */
export interface Install {
  root: string;
  launcher: string;
  node: string;
  bun: string;
  /** OMP's entry point, for `bun --no-install`. */
  omp: string;
  /** Gomi's plugin for OMP, as a folder that `omp plugin install` takes. */
  ompPlugin: string;
  codeOss: string;
  /** The built-in contribution, inside Code - OSS's `extensions` folder. */
  extension: string;
  resources: string;
  /** The licences of all that the product includes. */
  notices: string;
  /** Its version, and where it looks for updates. */
  release: string;
  program(name: keyof typeof PROGRAMS): string;
  /** What `node` needs to run one of them. */
  nodeArguments(name: keyof typeof PROGRAMS): string[];
}

export function installAt(root: string): Install {
  const executable = (name: string): string => (process.platform === 'win32' ? `${name}.exe` : name);
  const program: Install['program'] = (name) => path.join(root, 'lib', `${name}.mjs`);
  return {
    root,
    launcher: path.join(root, 'bin', process.platform === 'win32' ? 'gomi.cmd' : 'gomi'),
    node: path.join(root, 'runtime', 'node', 'bin', executable('node')),
    bun: path.join(root, 'runtime', 'omp', executable('bun')),
    omp: path.join(root, 'runtime', 'omp', 'node_modules', '@oh-my-pi', 'pi-coding-agent', 'dist', 'cli.js'),
    ompPlugin: path.join(root, 'omp-plugin'),
    codeOss: path.join(root, 'code-oss'),
    extension: path.join(root, 'code-oss', 'extensions', 'gomi'),
    resources: path.join(root, 'resources'),
    notices: path.join(root, 'THIRD-PARTY-NOTICES.txt'),
    release: path.join(root, 'release.json'),
    program,
    nodeArguments: (name) => ['--disable-warning=ExperimentalWarning', program(name)],
  };
}

/** The product that the calling program belongs to. Only for code that is bundled into `lib/`. */
export function thisInstall(): Install {
  return installAt(path.resolve(import.meta.dirname, '..'));
}
