import { mkdir } from 'node:fs/promises';
import type { Confinement } from '../../common/run/events.ts';
import type { Environment } from './environment.ts';
import { bubblewrapFault, openBubblewrap } from './linux/bubblewrap.ts';
import { openSeatbelt, seatbeltFault } from './macos/seatbelt.ts';
import type { Sandbox, SandboxOptions } from './sandbox.ts';
import { removeFolder } from './system-tools.ts';
import { openUnconfined } from './unconfined.ts';

/** The confinement that works here, found by starting a program under it. With none, `detail` says how to get one. */
export async function detectConfinement(env: Environment): Promise<{ confinement: Confinement; detail: string }> {
  if (process.platform === 'darwin') {
    const fault = await seatbeltFault();
    return fault
      ? { confinement: 'none', detail: fault }
      : { confinement: 'seatbelt', detail: 'Agents and checks run under sandbox-exec.' };
  }
  if (process.platform !== 'linux') {
    return { confinement: 'none', detail: 'Gomi has no sandbox for this system. On Windows, run it in WSL 2.' };
  }
  const fault = await bubblewrapFault(env);
  return fault
    ? { confinement: 'none', detail: fault }
    : { confinement: 'bubblewrap', detail: 'Agents and checks run under bubblewrap.' };
}

const OPENERS = { bubblewrap: openBubblewrap, seatbelt: openSeatbelt, none: openUnconfined };

export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const cleanup = new AsyncDisposableStack();
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= cleanup.disposeAsync());
  await mkdir(options.scratch, { recursive: true, mode: 0o700 });
  cleanup.defer(() => removeFolder(options.scratch));
  try {
    return { ...(await OPENERS[options.confinement](options, cleanup)), confinement: options.confinement, close };
  } catch (error) {
    await close();
    throw error;
  }
}
