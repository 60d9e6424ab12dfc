// Builds upstream's own desktop app and its Inno Setup installer from a checkout that has the overlay.
import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import path from 'node:path';
import { execa } from 'execa';
import { assetName } from '../../src/updates/release.ts';
import { drifted } from '../build/overlay.ts';
import { usersEnvironment } from '../repository.ts';
import { PAYLOAD, type Fork } from './checkout.ts';

export interface WindowsBuild {
  platform: 'win32-x64' | 'win32-arm64';
  minified?: boolean;
  setup: 'user' | 'system' | 'none';
  version: string;
  /** Where the installer goes. */
  output: string;
}

export interface Step {
  title: string;
  run(): Promise<unknown>;
}

export function windowsBuildSteps({ dir, manifest }: Fork, build: WindowsBuild): Step[] {
  const { platform, setup } = build;
  // Our npm's settings would reach upstream's, whose .npmrc compiles its add-ons for Electron.
  const env = usersEnvironment();
  const npm = (...args: string[]): Step => ({
    title: `npm ${args.join(' ')}`,
    run: () => execa('npm', args, { cwd: dir, env, extendEnv: false, stdio: 'inherit' }),
  });
  const gulp = (suffix: string): Step => npm('run', 'gulp', `vscode-${platform}${suffix}`);
  const resources = path.resolve(dir, '..', `VSCode-${platform}`, 'resources');

  // After upstream's packaging, which would rewrite the add-ons of Bun and OMP, and leave out what it does not know.
  const carry: Step = {
    title: `Copy ${PAYLOAD} into ${resources}`,
    async run() {
      for (const name of manifest.targets.source.omit) {
        if (!existsSync(path.join(resources, name))) throw drifted(`its build made no ${name} in ${resources}`);
        await rm(path.join(resources, name), { recursive: true });
      }
      await cp(path.join(dir, PAYLOAD), resources, { recursive: true });
    },
  };
  const app = [npm('ci'), gulp(build.minified ? '-min' : ''), carry];
  if (setup === 'none') return app;

  // The updater knows one name for the fork, which is the installer that needs no administrator.
  const name = assetName('fork', build.version, platform.slice('win32-'.length));
  const installer = path.join(build.output, setup === 'user' ? name : name.replace('-setup', '-system-setup'));
  const collect: Step = {
    title: `Copy the installer to ${installer}`,
    run: () => cp(path.join(dir, '.build', platform, `${setup}-setup`, 'VSCodeSetup.exe'), installer),
  };
  return [...app, gulp('-inno-updater'), gulp(`-${setup}-setup`), collect];
}
