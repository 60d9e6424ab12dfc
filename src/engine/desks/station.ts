import { mkdir, mkdtemp } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Copy } from '../changes/copies/copies.ts';
import type { Mandate } from '../policy/mandates.ts';
import { openSandbox } from '../sandbox/open-sandbox.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { DeskPlan, Resident } from './desk.ts';
import type { Premises } from './premises.ts';

const FORGET_MS = 5000;

/** Each sandbox's own files lie in a folder here. */
export const sandboxesDir = (stateDir: string): string => path.join(stateDir, 'sandboxes');

/** Whoever works at a station now. With nobody there, the sandbox reaches nothing. */
export interface Occupant {
  service: RequestListener;
  allowHost(host: string): Promise<boolean>;
}

/** The lasting parts of a desk: a copy, the sandbox around it, and perhaps an agent's process in that. */
export interface Station extends AsyncDisposable {
  copy: Copy;
  sandbox: Sandbox;
  resident?: Promise<Resident>;
  occupant?: Occupant;
  /** It will serve no further task. */
  isSpent(): Promise<boolean>;
  /** Ends the conversation and every process but the resident, and resets all but the copy. False if it cannot. */
  clear(): Promise<boolean>;
  /** Makes the copy hold `tree`. False if it cannot. */
  hold(tree: string): Promise<boolean>;
  /** The same, and makes sure that the sandbox is still as a new one would be. */
  refit(tree: string): Promise<boolean>;
}

export async function openStation(
  premises: Premises,
  { env, allowHosts = [] }: Mandate,
  plan: DeskPlan & { ignoredFolders: readonly string[] },
): Promise<Station> {
  const { install, confinement, workspace, home, stateDir, changes, log } = premises;
  await using opened = new AsyncDisposableStack();
  const { copyFiles, hosts } = log.state().settings;
  const copy = await changes.openCopy(plan.tree, { copyFiles });
  opened.defer(() => copy.release());

  await mkdir(sandboxesDir(stateDir), { recursive: true });
  const sandbox = await openSandbox({
    install,
    confinement,
    workspace,
    home,
    env,
    copy: copy.dir,
    scratch: await mkdtemp(sandboxesDir(stateDir) + path.sep),
    readOnly: plan.readOnly ?? false,
    ignoredFolders: plan.ignoredFolders,
    login: plan.login,
    providerHosts: plan.providerHosts,
    answers: { ...hosts, ...Object.fromEntries(allowHosts.map((host) => [host, true])) },
    publishPorts: plan.trial,
    service: (request, response) =>
      station.occupant ? station.occupant.service(request, response) : response.writeHead(503).end(),
    allowHost: async (host) => (await station.occupant?.allowHost(host)) ?? false,
  });
  opened.defer(() => sandbox.close());
  const resident = plan.resident?.start(sandbox);
  let started: Resident | undefined;
  // Whoever first converses with it hears of a failed start.
  resident?.then(
    (agent) => (started = agent),
    () => {},
  );

  /** The tree that the copy holds, while nobody can have changed it. The user's extra files may change at any time. */
  let untouched = copyFiles.length === 0 ? plan.tree : undefined;
  async function reset(): Promise<boolean> {
    const agent = await resident;
    if (!agent || agent.process.exitCode !== null || agent.process.signalCode) return false;
    return sandbox.reset(agent.process);
  }
  async function clear(): Promise<boolean> {
    untouched = plan.readOnly ? untouched : undefined;
    if (!started || started.isSpent()) return false;
    const forgot = await Promise.race([started.forget().then(() => true), sleep(FORGET_MS, false, { ref: false })]);
    if (!forgot || !(await reset())) return false;
    await started.tidy?.();
    return true;
  }
  async function hold(tree: string): Promise<boolean> {
    if (tree !== untouched) await copy.reset(tree, { copyFiles, spare: sandbox.mountPoints });
    untouched = copyFiles.length === 0 ? tree : undefined;
    return true;
  }

  const parts = opened.move();
  const station: Station = {
    copy,
    sandbox,
    resident,
    isSpent: async () => started?.isSpent() || sandbox.isSoiled().catch(() => true),
    clear: () => clear().catch(() => false),
    hold: (tree) => hold(tree).catch(() => false),
    // The user's dependencies may have changed under the overlays since.
    refit: async (tree) => (await reset().catch(() => false)) && station.hold(tree),
    [Symbol.asyncDispose]: () => parts.disposeAsync(),
  };
  return station;
}
