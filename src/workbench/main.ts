// The server that `gomi [DIR]` starts in the background.
import { messageOf } from '../common/text/errors.ts';
import { gomiHome } from '../platform/home.ts';
import { thisInstall } from '../platform/install.ts';
import { closeOnSignals, startFront } from './front.ts';
import { claimSharedServer, launchSocket, share } from './shared-server.ts';

try {
  const home = gomiHome();
  if (!claimSharedServer(home)) process.exit(0);
  const front = await startFront(thisInstall(), home);
  front.windows.onDeserted(closeOnSignals(front));
  await share(launchSocket(home), front);
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
}
