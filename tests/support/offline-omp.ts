import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { dist } from '../../scripts/repository.ts';
import { writeFiles } from './files.ts';

const LIST_PROVIDERS = `
  const { getBundledProviders } = await import('@oh-my-pi/pi-catalog/models');
  const { PROVIDER_DESCRIPTORS } = await import('@oh-my-pi/pi-catalog/provider-models');
  console.log(JSON.stringify([...getBundledProviders(), ...PROVIDER_DESCRIPTORS.map(({ providerId }) => providerId)]));`;
let providers: string[] | undefined;

/** Gives a HOME the OMP settings of a user with every provider off, so that OMP looks for no catalog or local server. */
export function writeOfflineOmpSettings(home: string, settings: object = {}, enabled: string[] = []) {
  const options = { cwd: path.dirname(dist.bun), env: { HOME: home }, encoding: 'utf8' } as const;
  providers ??= JSON.parse(execFileSync(dist.bun, ['--no-install', '--eval', LIST_PROVIDERS], options)) as string[];
  const all = new Set([...providers, 'ollama', 'llama.cpp', 'lm-studio']);
  const disabledProviders = [...all].filter((name) => !enabled.includes(name));
  writeFiles(home, { '.omp/agent/config.yml': JSON.stringify({ disabledProviders, ...settings }) });
  return { HOME: home, AWS_EC2_METADATA_DISABLED: 'true', OMP_SKIP_SETUP: '1' };
}
