// The server that `gomi [DIR]` starts in the background.
import { messageOf } from '../common/errors.ts';
import { gomiHome } from '../platform/home.ts';
import { thisInstall } from '../platform/install.ts';
import { closeOnSignals, startFront } from './front.ts';
import { claimSharedServer, IDLE_MINUTES, share } from './shared-server.ts';

try {
  const home = gomiHome();
  if (!claimSharedServer(home)) process.exit(0);
  const front = await startFront(thisInstall(), home);
  const stop = closeOnSignals(front);
  let idleMinutes = 0;
  await share(home, front, () => (idleMinutes = 0));
  setInterval(() => {
    idleMinutes = front.inUse() ? 0 : idleMinutes + 1;
    if (idleMinutes > IDLE_MINUTES) stop();
  }, 60_000);
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
}
