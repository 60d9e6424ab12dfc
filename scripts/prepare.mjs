// npm's `prepare` hook, which may run on an old system Node. For `npm pack` and for an install from git, it makes the
// product that the package consists of.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const scripts = path.dirname(fileURLToPath(import.meta.url));
const { npm_command: command, npm_config_local_prefix: project = '', npm_config_global: isGlobal } = process.env;

// npm also runs this hook after it has installed a checkout's own packages, and then nothing is being packed.
const isCheckout = command !== 'pack' && isGlobal !== 'true' && realpathSync(project) === path.dirname(scripts);
if (!isCheckout) {
  // The build runs npm itself, which must not take on the outer command's destination.
  const outer = /^npm_config_(global|location|(local_|global_)?prefix|dry_run|json|pack_destination|omit)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name)));
  // Standard output is npm's, which may be JSON.
  const { status } = spawnSync(process.execPath, [path.join(scripts, 'run.mjs'), 'package', '--folder-only'], {
    env,
    stdio: ['ignore', 2, 2],
  });
  process.exit(status ?? 1);
}
