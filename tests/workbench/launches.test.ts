import { expect, onTestFinished, test, vi } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { launchInServer, launchSocket, share } from '../../src/workbench/shared-server.ts';
import { tempDir } from '../support/files.ts';

test("a later launch brings its models' variables to the running server, and no others", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['GOMI_CLOUD_LLM_MODEL', 'GOMI_LOCAL_LLM_MODEL', 'OTHER']) vi.stubEnv(name, 'old');
  vi.stubEnv('GOMI_SERVE_PORT', '');
  const home = tempDir();
  await share(launchSocket(home), { windows: { launch: async () => ({}) }, load: async () => {} } as never);
  const env = { GOMI_LOCAL_LLM_MODEL: 'new', OTHER: 'new' };
  await launchInServer(dist, home, { target: { project: home }, env, window: false });
  const { GOMI_CLOUD_LLM_MODEL: cloud, GOMI_LOCAL_LLM_MODEL: local, OTHER: other } = process.env;
  expect([cloud, local, other]).toEqual([undefined, 'new', 'old']);
});
