import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { openSandbox } from '../../src/engine/sandbox/open-sandbox.ts';
import type { SandboxOptions } from '../../src/engine/sandbox/sandbox.ts';
import { tempDir, writeFiles, type Files } from '../support/files.ts';
import { processesRunning } from '../support/running.ts';

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/go/bin';

/** A made-up machine: `user/` is the home folder, and `user/project/` the workspace. */
export function machine(files: Files = {}) {
  const root = tempDir(files);
  const [user, workspace, home] = ['user', 'user/project', 'user/.gomi-ide'].map((name) => path.join(root, name)) as [
    string,
    string,
    string,
  ];
  for (const dir of [workspace, home]) fs.mkdirSync(dir, { recursive: true });
  const env = { HOME: user, PATH: `${path.dirname(dist.node)}:${SYSTEM_PATH}` };

  async function open(options: Partial<SandboxOptions> = {}, copied: Files = {}) {
    const copy = fs.mkdtempSync(path.join(home, 'copy-'));
    writeFiles(copy, copied);
    const sandbox = await openSandbox({
      install: dist,
      confinement: 'bubblewrap',
      workspace,
      home,
      copy,
      scratch: fs.mkdtempSync(path.join(home, 'scratch-')),
      readOnly: false,
      ignoredFolders: [],
      allowHost: async () => false,
      ...options,
      env: { ...env, ...options.env },
    });
    onTestFinished(() => sandbox.close());
    const run = async (...argv: string[]) => {
      const child = sandbox.spawn(argv);
      child.stdin.end();
      const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
      return { code: child.exitCode, stdout: stdout.trim(), stderr };
    };
    return {
      ...sandbox,
      copy,
      run,
      /** What a shell line prints. It must succeed. */
      async sh(line: string) {
        const { code, stdout, stderr } = await run('/bin/sh', '-c', line);
        if (code !== 0) throw new Error(`${line} ended with ${code}: ${stdout}\n${stderr}`);
        return stdout;
      },
      fails: async (line: string) => (await run('/bin/sh', '-c', line)).code !== 0,
    };
  }
  return { root, user, workspace, home, env, open };
}

/** An argument for `sleep` that no other process has, and a count of the processes that have it. */
export function sleeper() {
  const seconds = `600.${Math.random().toString().slice(2)}`;
  return {
    count: () => processesRunning(['sleep', seconds]).length,
    /** Leaves three behind: a background job, a session of its own, and a daemon that ignores signals. */
    leaveThree: `exec 3>/dev/null; sleep ${seconds} >&3 2>&3 & setsid sleep ${seconds} >&3 2>&3 & (trap '' TERM HUP; setsid sleep ${seconds} >&3 2>&3 &)`,
  };
}

/** The system's own tools, which the projects in these tests are built with. */
export function requireTools() {
  const tried = spawnSync('/bin/sh', ['-c', 'curl -V && go version && python3 -c "import ensurepip, pytest"'], {
    env: { PATH: SYSTEM_PATH },
  });
  if (tried.status !== 0)
    throw new Error('Install what these tests need: sudo apt-get install curl golang-go python3-pytest python3-venv');
}
