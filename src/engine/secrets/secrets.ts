// The secrets that this engine has come across. They are held in memory only, and are gone with the process.
import fs from 'node:fs';
import { createRedactor, mapStrings } from '../../privacy/redact.ts';
import { isSecretFile } from '../../privacy/secret-files.ts';

const MAX_ENV_FILE_BYTES = 1_000_000;

export const secrets = createRedactor();

/** For another thread, which gets the engine's known secrets with each job. */
export function knowOnly(known: readonly string[]): void {
  secrets.known.clear();
  for (const secret of known) secrets.known.add(secret);
}

/** Fields that name things. To change one would break what refers to it. */
const NAMES = /^(type|id|\w+Ids?|dependsOn|paths?|\w+Path|files|from|tree|base|onto|covers|settles|mimeType|base64)$/;

export const redactData = <T>(data: T): T =>
  mapStrings(data, (text, key) => (NAMES.test(key) ? text : secrets.redact(text)));

/** For a command of the user's that has come back from the log, where a secret in it was redacted. */
export function runnable(command: string): string {
  try {
    return secrets.restore(command);
  } catch {
    throw new Error(
      `A secret in \`${command}\` was not stored. Give the command again, or keep the secret in a variable.`,
    );
  }
}

/** Learns the secrets in the client's variables and the project's `.env` files, to know them wherever they turn up. */
export function learnSecrets(workspace: string, env: NodeJS.ProcessEnv): void {
  secrets.redact(
    Object.entries(env)
      .map(([name, value]) => `${name}=${value}`)
      .join('\n'),
  );
  for (const name of fs.readdirSync(workspace).filter((file) => file.includes('env') && isSecretFile(file))) {
    try {
      const stats = fs.statSync(`${workspace}/${name}`);
      if (stats.isFile() && stats.size < MAX_ENV_FILE_BYTES)
        secrets.redact(fs.readFileSync(`${workspace}/${name}`, 'utf8'));
    } catch {
      // What cannot be read here cannot be read by an agent either.
    }
  }
}
