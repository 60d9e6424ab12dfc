import { OMP_PROVIDERS } from '../../src/engine/agents/omp/omp-providers.ts';
import { writeFiles } from './files.ts';

/** Gives a HOME the OMP settings of a user with every provider off, so that OMP looks for no catalog or local server. */
export function writeOfflineOmpSettings(home: string, settings: object = {}, enabled: string[] = []) {
  const disabledProviders = OMP_PROVIDERS.filter((name) => !enabled.includes(name));
  writeFiles(home, { '.omp/agent/config.yml': JSON.stringify({ disabledProviders, ...settings }) });
  return { HOME: home, AWS_EC2_METADATA_DISABLED: 'true', OMP_SKIP_SETUP: '1' };
}
