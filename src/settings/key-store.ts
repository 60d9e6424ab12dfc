// API keys, each bound to the origin that it was given for: in the system's keyring, or in a private file.
import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Keyring from '@napi-rs/keyring';
import { z } from 'zod';
import { messageOf } from '../common/text/errors.ts';
import { parseAs } from '../common/text/parse.ts';
import { gomiHome } from '../platform/home.ts';
import { readJsoncFile } from '../platform/jsonc.ts';
import { replacePrivateFile } from '../platform/replace-file.ts';

export type KeyPlace = 'keyring' | 'file';

/** An origin with no `key` has it in the keyring, which is thus never opened, nor unlocked, in vain. */
const indexSchema = z.object({
  version: z.literal(1),
  keys: z.record(z.string(), z.object({ key: z.string().optional() })),
});
type Index = z.infer<typeof indexSchema>['keys'];

export const keysFile = (env: NodeJS.ProcessEnv): string => path.join(gomiHome(env), 'keys.json');

function readIndex(env: NodeJS.ProcessEnv): Index {
  const file = keysFile(env);
  return parseAs(indexSchema, readJsoncFile(file) ?? { version: 1, keys: {} }, file).keys;
}

const writeIndex = (keys: Index, env: NodeJS.ProcessEnv): void =>
  replacePrivateFile(keysFile(env), `${JSON.stringify({ version: 1, keys }, null, 2)}\n`);

function entryFor(origin: string, env: NodeJS.ProcessEnv): Keyring.Entry {
  // A native module, which the build puts beside the bundles.
  const { Entry } = createRequire(import.meta.url)('@napi-rs/keyring') as typeof Keyring;
  // Left to choose, it would fall back to the kernel's keyring, which forgets everything at the next boot.
  return new Entry('Gomi IDE', `${origin} ${gomiHome(env)}`, { linux: { store: 'secret-service' } });
}

function fromKeyring<T>(origin: string, env: NodeJS.ProcessEnv, act: (entry: Keyring.Entry) => T): T {
  try {
    return act(entryFor(origin, env));
  } catch (error) {
    throw new Error(
      `The key for ${origin} is in the system keyring, which cannot be opened (${messageOf(error)}). Unlock it, or set the key again.`,
    );
  }
}

export function storedKeys(env: NodeJS.ProcessEnv): { origin: string; place: KeyPlace }[] {
  return Object.entries(readIndex(env)).map(([origin, { key }]) => ({ origin, place: key ? 'file' : 'keyring' }));
}

export function readKey(origin: string, env: NodeJS.ProcessEnv): string | undefined {
  const stored = readIndex(env)[origin];
  return stored && (stored.key ?? fromKeyring(origin, env, (entry) => entry.getPassword() ?? undefined));
}

export function storeKey(origin: string, key: string, env: NodeJS.ProcessEnv): KeyPlace {
  const keys = readIndex(env);
  let place: KeyPlace = 'keyring';
  try {
    entryFor(origin, env).setPassword(key);
  } catch {
    place = 'file';
  }
  writeIndex({ ...keys, [origin]: place === 'file' ? { key } : {} }, env);
  return place;
}

export function removeKey(origin: string, env: NodeJS.ProcessEnv): void {
  const { [origin]: stored, ...others } = readIndex(env);
  if (!stored) throw new Error(`No key is stored for ${origin}.`);
  if (!stored.key) fromKeyring(origin, env, (entry) => entry.deleteCredential());
  writeIndex(others, env);
}
