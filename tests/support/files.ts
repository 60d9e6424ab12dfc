import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export type Files = Record<string, string | Uint8Array>;

export function writeFiles(dir: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  }
}

/** A folder that is removed when the current test ends. */
export function tempDir(files: Files = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gomi-test-')));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 10 }));
  writeFiles(dir, files);
  return dir;
}

/** Every file and link under a folder, `.git` included, with its bytes as Latin-1 so that no difference is lost. */
export function readFiles(dir: string) {
  const files: Record<string, string> = {};
  for (const entry of fs.readdirSync(dir, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isSymbolicLink()) files[path.relative(dir, file)] = `-> ${fs.readlinkSync(file)}`;
    else if (entry.isFile()) files[path.relative(dir, file)] = fs.readFileSync(file, 'latin1');
  }
  return files;
}

export function git(dir: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', [...identity, ...args], { cwd: dir, encoding: 'utf8', stdio: 'pipe' });
}

/** A repository with these files in its one commit. */
export function tempRepository(files: Files) {
  const dir = tempDir(files);
  git(dir, 'init', '--initial-branch=main');
  git(dir, 'add', '--all');
  git(dir, 'commit', '--allow-empty', '--message=Start');
  return dir;
}
