// Entry point of every npm script. It is JavaScript because it must run on an old system Node: it finds Node 24,
// installs the locked packages, and then runs scripts/NAME.ts with both.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '..');

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(message);
  process.exit(1);
};

/** @returns {string} the path of a Node 24 executable, which Code - OSS and node:sqlite need */
function findNode() {
  if (process.versions.node.startsWith('24.')) return process.execPath;
  const prefix = path.join(root, '.cache', 'node');
  const node = path.join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;
  console.error(`Setting up Node 24 (this is Node ${process.versions.node})…`);
  const args = ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge', 'nodejs=24'];
  if (spawnSync('micromamba', args, { stdio: ['ignore', 2, 2] }).status !== 0) {
    fail('Gomi needs Node 24. Install it with `nvm install 24`, or install micromamba and Gomi will fetch it.');
  }
  return node;
}

/** @param {NodeJS.ProcessEnv} env */
function installPackages(env) {
  const stamp = path.join(root, 'node_modules', '.lock-hash');
  const hash = createHash('sha256')
    .update(readFileSync(path.join(root, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;
  console.error('Installing packages…');
  // `npm ci` starts from nothing; after a small change to the lock file, only that change need be installed.
  const install = existsSync(stamp) ? 'npm install --no-save' : 'npm ci';
  const result = spawnSync(`${install} --include=dev --ignore-scripts --loglevel=error`, {
    cwd: root,
    env,
    stdio: ['ignore', 2, 2],
    shell: true,
  });
  if (result.status !== 0) fail(`\`${install}\` failed; its reason is above.`);
  writeFileSync(stamp, hash);
}

const node = findNode();
const searchPath = [path.join(root, 'node_modules', '.bin'), path.dirname(node), process.env.PATH].join(path.delimiter);
const env = { ...process.env, PATH: searchPath };
installPackages(env);

const [script, ...args] = process.argv.slice(2);
// Ctrl+C reaches the child too; stay until it has cleaned up.
process.on('SIGINT', () => {});
const { status } = spawnSync(node, [path.join(root, 'scripts', `${script}.ts`), ...args], { env, stdio: 'inherit' });
process.exit(status ?? 1);
