// Opens the Electron shell from the checkout. The electron package downloads its binary the first time.
import path from 'node:path';
import { execa } from 'execa';
import { build } from './build/steps.ts';
import { shellDir } from './release/desktop.ts';
import { root, usersEnvironment } from './repository.ts';

await build();
const cli = path.join(root, 'node_modules/electron/cli.js');
const { exitCode } = await execa(process.execPath, [cli, shellDir, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  env: usersEnvironment(),
  extendEnv: false,
  stdio: 'inherit',
  reject: false,
});
process.exitCode = exitCode ?? 1;
