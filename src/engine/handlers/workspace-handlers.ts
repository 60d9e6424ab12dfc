import path from 'node:path';
import { DEMO_REQUEST, SAMPLE_NAME } from '../../common/run/demo.ts';
import type { EngineInfo, Finding } from '../../common/protocol/engine-api.ts';
import { readSmallFile } from '../files/disk.ts';
import { warmUp } from '../orchestrator/warm-up.ts';
import { routingFor } from '../policy/admission.ts';
import { routeInfo } from '../policy/route-info.ts';
import { storageFinding } from '../review/storage.ts';
import type { Caller, Handlers } from '../server/handlers.ts';
import type { Office } from '../tasks/office.ts';

const MAX_MENTIONS = 20;
const MAX_SAMPLE_BYTES = 100_000;

export function engineInfo({ workspace, confinement }: Office, { env }: Caller): EngineInfo {
  const isSample = readSmallFile(workspace, 'package.json', MAX_SAMPLE_BYTES)?.includes(`"${SAMPLE_NAME}"`);
  return {
    workspace,
    confinement,
    pid: process.pid,
    ...routeInfo(env),
    demoRequest: isSample ? DEMO_REQUEST : undefined,
  };
}

export function workspaceHandlers(
  office: Office,
  sandbox: Finding,
): Handlers<'workspace.files' | 'workspace.warm' | 'workspace.diagnose' | 'settings.change'> {
  const { log, changes, stateDir } = office;
  return {
    async 'workspace.warm'(_, { env }) {
      if (!log.state().settings.trusted) return;
      const tree = await changes.snapshot(await changes.unsaved(office.editor));
      const routing = routingFor({}, env);
      await warmUp(office, { env }, { routing, tree, roles: ['ceo'] });
    },
    async 'workspace.files'({ query }) {
      const wanted = query.toLowerCase();
      const rank = (file: string): number =>
        (path.posix.basename(file).toLowerCase().includes(wanted) ? 0 : 10_000) + file.length;
      const matches = (await changes.files()).filter((file) => file.toLowerCase().includes(wanted));
      return matches.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_MENTIONS);
    },
    async 'workspace.diagnose'() {
      return [sandbox, await storageFinding(stateDir, log.state())];
    },
    'settings.change': (change) => log.changeSettings(change),
  };
}
