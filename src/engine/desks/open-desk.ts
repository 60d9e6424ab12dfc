import { mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import type { Mandate, Office } from '../orchestrator/office.ts';
import { openSandbox } from '../sandbox/open-sandbox.ts';
import type { Desk, DeskRequest } from './desk.ts';
import { allowHost } from './host-permission.ts';

/** Each sandbox's own files lie in a folder here. */
export const sandboxesDir = (stateDir: string): string => path.join(stateDir, 'sandboxes');

/** A warm copy, reset to the tree, in a sandbox of its own. Nothing but the copy's files is ever reused. */
export async function openDesk(office: Office, mandate: Mandate, request: DeskRequest): Promise<Desk> {
  const { install, confinement, workspace, home, changes } = office;
  await using opened = new AsyncDisposableStack();
  const ignoredFolders = changes.ignoredFolders();
  ignoredFolders.catch(() => {});
  const copy = await changes.openCopy(request.tree, { copyFiles: office.log.state().settings.copyFiles });
  opened.defer(() => copy.release());

  await mkdir(sandboxesDir(office.stateDir), { recursive: true });
  const closing = new AbortController();
  const refused = new Set<string>();
  const sandbox = await openSandbox({
    install,
    confinement,
    workspace,
    home,
    copy: copy.dir,
    scratch: await mkdtemp(sandboxesDir(office.stateDir) + path.sep),
    readOnly: request.readOnly ?? false,
    env: mandate.env,
    ignoredFolders: await ignoredFolders,
    login: request.login,
    providerHosts: request.providerHosts,
    service: request.service,
    publishPorts: request.trial,
    async allowHost(host) {
      const allowed = await allowHost(office, mandate, { ...request, host, signal: closing.signal });
      if (!allowed) refused.add(host);
      return allowed;
    },
  });
  opened.defer(() => sandbox.close());
  opened.defer(() => closing.abort());

  const parts = opened.move();
  return {
    tree: request.tree,
    sandbox,
    async collect() {
      const left = await copy.collect();
      const remedy = mandate.unattended
        ? (host: string): string => `Pass --allow-host ${host} to allow it.`
        : (): string => 'The workspace settings can allow it.';
      const warnings = [...refused]
        .slice(0, 20)
        .map((host) => ({ message: `An agent was refused ${host}. ${remedy(host)}` }));
      return { ...left, warnings: [...left.warnings, ...warnings] };
    },
    [Symbol.asyncDispose]: () => parts.disposeAsync(),
  };
}
