import { randomBytes, randomInt } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { workbenchDir } from './workbench-dir.ts';

const identitySchema = z.object({
  version: z.literal(1),
  /** Browsers send a host's cookies to all of its ports, so the name must be one that no other local server goes by. */
  host: z.string().regex(/^gomi-[0-9a-f]{16}\.localhost$/),
  port: z.number().int().min(1).max(65_535),
  /** The server's half of the key that encrypts extensions' secrets in the browser. */
  secretKey: z.hex().length(64),
});
type Identity = z.infer<typeof identitySchema>;

/** The browser stores layout, trust and unsaved work by origin, so the host and port are chosen once and kept. */
export function loadIdentity(home: string): Identity {
  const file = path.join(workbenchDir(home), 'identity.json');
  if (!existsSync(file)) create(file);
  try {
    return identitySchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (cause) {
    throw new Error(`${file} is damaged. Remove it; window layouts and extensions' sign-ins start afresh.`, { cause });
  }
}

function create(file: string): void {
  const identity: Identity = {
    version: 1,
    host: `gomi-${randomBytes(8).toString('hex')}.localhost`,
    // Below the ports that systems hand out to outgoing connections.
    port: randomInt(20_000, 32_000),
    secretKey: randomBytes(32).toString('hex'),
  };
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(identity), { mode: 0o600 });
  try {
    // Unlike a rename, a link fails if another launch got there first.
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}
