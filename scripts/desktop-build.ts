// Builds this system's installer of the Electron app: NSIS, dmg or AppImage. Arguments go to electron-builder.
import { cp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { cachedStep } from './build/cached-step.ts';
import { build } from './build/steps.ts';
import { copyTrimmed } from './package/trim.ts';
import { builderConfig, installerName, installersDir, shellDir, trimmedDir } from './release/desktop.ts';
import { releaseDir } from './release/stamp.ts';
import { cacheDir, root, runTool } from './repository.ts';

// It has a lock file of its own, so that its two hundred packages are installed only by those who build installers.
const builder = path.join(cacheDir, 'electron-builder');
const inputs = ['package.json', 'package-lock.json'].map((name) => path.join(root, 'build/electron-builder', name));
await cachedStep({ title: 'Installing electron-builder', output: builder, inputs }, async () => {
  for (const file of inputs) await cp(file, path.join(builder, path.basename(file)));
  await execa('npm', ['ci', '--ignore-scripts', '--loglevel=error'], { cwd: builder });
});

await build();
await rm(trimmedDir, { recursive: true, force: true });
await copyTrimmed(trimmedDir);

// A workflow passes a secret that is not set as an empty variable, which electron-builder would try to sign with.
for (const [name, value] of Object.entries(process.env)) if (value === '') delete process.env[name];
const config = path.join(builder, 'config.json');
await writeFile(config, JSON.stringify(builderConfig(process.arch, process.env)));
const args = process.argv.slice(2);
const cli = path.join(builder, 'node_modules/electron-builder/cli.js');
await runTool(process.execPath, [cli, '--projectDir', shellDir, '--config', config, '--publish', 'never', ...args]);

if (!args.includes('--dir')) {
  const name = installerName(process.platform, process.arch);
  await cp(path.join(installersDir, name), path.join(releaseDir, name));
  console.log(path.join(releaseDir, name));
}
