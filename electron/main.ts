import path from 'node:path';
import * as electron from 'electron';
import { gomiHome } from '../src/platform/home.ts';
import { installAt } from '../src/platform/install.ts';
import { workbenchDir } from '../src/workbench/workbench-dir.ts';
import { targetsIn } from './arguments.ts';
import { serverEnvironment } from './environment.ts';
import { askServer } from './server.ts';
import { runShell } from './shell.ts';

const { app } = electron;
// The product lies beside the app: in `dist`, and in an installed app's resources.
const install = installAt(path.resolve(app.getAppPath(), '../gomi-ide'));
// An AppImage's executable is under a mount that lasts only as long as this process.
const executable = app.isPackaged ? (process.env.APPIMAGE ?? process.execPath) : undefined;
let env: Promise<NodeJS.ProcessEnv> | undefined;

void runShell(electron, {
  platform: process.platform,
  targets: targetsIn(process.argv.slice(app.isPackaged ? 1 : 2), process.cwd()),
  dataDir: path.join(workbenchDir(gomiHome()), 'electron'),
  icon: path.join(app.getAppPath(), 'icon.png'),
  askServer: async (target) => askServer(install, await (env ??= serverEnvironment(process.env, executable)), target),
});
