// Which files belong in the index, and which of them may have changed since it last asked.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { readIgnoreFiles, type IsExcluded } from '../../../privacy/exclusions.ts';
import { isSecretFile } from '../../../privacy/secret-files.ts';
import { statOf } from '../../files/disk.ts';
import { ignores, type Rules } from '../../files/ignore-rules.ts';
import { listFolder } from '../../files/listing.ts';
import { childOf, isGitName, onDisk, parentOf } from '../../files/names.ts';
import { readRepository, repositoryAround } from '../../files/repository.ts';
import { SHARED_NOTES_FOLDER } from '../notes/note-files.ts';

/** The kernel drops events silently once 16,384 are queued, so a burst far smaller than that is no longer believed. */
const MAX_EVENTS = 2000;
/** Watches are a limited resource of the user's, and the editor needs its share. */
const MAX_WATCHES = 30_000;
/** Disks that others may write to without this kernel's knowledge: NFS, SMB (three kinds), 9P, FUSE, VirtualBox, Ceph. */
const REMOTE_DISKS = new Set([0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x01021997, 0x65735546, 0x786f4256, 0x00c36400]);
/** Files whose presence or text decides which others count. */
const RULE_FILES = new Set(['.gitignore', '.gomiignore', '.git', 'pyvenv.cfg', 'CACHEDIR.TAG']);
const COARSEST_CLOCK_MS = 2000;

export interface Suspects {
  /** Files that belong in the index if they exist. */
  paths: string[];
  /** No other file belongs in it. */
  complete: boolean;
}

export interface Tracker extends Disposable {
  /** Covers every write that ended before the call. */
  take(): Promise<Suspects>;
  /** Why a `.gomiignore` keeps its whole folder out. */
  fault(): string | undefined;
}

/**
 * Linux queues a write's event before the write returns, so there a watch on each folder proves that nothing else has
 * changed. Where no such proof can be had, every `take` lists the whole workspace.
 */
export function trackFiles(root: string, hidden: string, onChange: () => void): Tracker {
  const watchers = new Map<string, fs.FSWatcher>();
  const touched = new Set<string>();
  let watching = process.platform === 'linux' && !REMOTE_DISKS.has(fs.statfsSync(root).type);
  let events = 0;
  let outside = '';
  let staleChecks: (() => boolean)[] = [];
  let fault: string | undefined;
  let folders: ReadonlyMap<string, Rules | undefined> | undefined;

  function unwatch(isGone: (folder: string) => boolean): void {
    for (const [folder, watcher] of watchers) if (isGone(folder) && watchers.delete(folder)) watcher.close();
  }

  function heard(folder: string, name: string): void {
    if (++events <= MAX_EVENTS) touched.add(childOf(folder, name));
    onChange();
  }

  /** False if the folder changed between its listing and its watch. */
  function watch(folder: string, listedAt: number): boolean {
    try {
      const watcher = fs.watch(onDisk(root, folder), (_, name) => heard(folder, name ?? ''));
      watcher.on('error', () => (events = Infinity));
      watchers.set(folder, watcher);
      return (statOf(root, folder)?.ctimeMs ?? Infinity) < listedAt - COARSEST_CLOCK_MS;
    } catch {
      // Either it has just gone, or the user's watches have run out.
      watching &&= !statOf(root, folder);
      return false;
    }
  }

  async function list(isExcluded: IsExcluded): Promise<string[]> {
    const listedAt = Date.now();
    const { rules, isStale } = await repositoryAround(root);
    staleChecks = [isStale];
    const listing = await listFolder(root, {
      // As for ripgrep, a file that the rules ignore is out even if git tracks it.
      tracked: [],
      rules,
      hidden,
      async nested(folder) {
        const repository = folder.isWellFormed() ? await readRepository(path.join(root, folder)) : undefined;
        if (repository) staleChecks.push(repository.isStale);
        return repository && { ...repository, tracked: [] };
      },
    });
    const selfIgnored = listing.leftOut.filter(
      ({ folder, reason, path: at }) => folder && reason === 'ignored' && !isIgnored(listing.rules, at, true),
    );
    const wanted = new Set([...listing.rules.keys(), ...selfIgnored.map((folder) => folder.path)]);
    watching &&= wanted.size <= MAX_WATCHES;
    let settled = true;
    for (const folder of wanted) if (watching && !watchers.has(folder)) settled = watch(folder, listedAt) && settled;
    unwatch((folder) => !watching || !wanted.has(folder));
    folders = watching && settled ? listing.rules : undefined;
    return listing.files.filter((file) => counts(file, isExcluded));
  }

  const counts = (file: string, isExcluded: IsExcluded): boolean =>
    !file.startsWith(`${SHARED_NOTES_FOLDER}/`) && !isExcluded(`${root}/${file}`);

  /** Undefined if more has changed than single files. */
  function touchedFiles(known: NonNullable<typeof folders>, isExcluded: IsExcluded): string[] | undefined {
    const files: string[] = [];
    for (const file of touched) {
      const name = path.posix.basename(file);
      if (!known.has(parentOf(file)) || RULE_FILES.has(name) || known.has(file) || name.includes('\ufffd')) return;
      const isFolder = statOf(root, file)?.isDirectory() ?? false;
      if (file === hidden || isGitName(name) || isIgnored(known, file, isFolder)) continue;
      if (isFolder) return;
      if (!isSecretFile(file) && counts(file, isExcluded)) files.push(file);
    }
    return files;
  }

  return {
    async take() {
      // The first turn may be in the middle of the loop's poll for events; the second has a whole one.
      await setImmediate();
      await setImmediate();
      const now = outsideStamp(root);
      const ignoreFiles = readIgnoreFiles();
      const believed = events <= MAX_EVENTS && now === outside && !staleChecks.some((isStale) => isStale());
      const paths = believed && folders ? touchedFiles(folders, ignoreFiles.names) : undefined;
      if (!paths) {
        // A folder of the same name may be another folder now.
        unwatch((folder) => !believed || isUnder(touched, folder));
        folders = undefined;
      }
      touched.clear();
      events = 0;
      outside = now;
      if (paths) return { paths, complete: false };
      const listed = await list(ignoreFiles.names);
      fault = ignoreFiles.fault()?.message;
      return { paths: listed, complete: true };
    },
    fault: () => fault,
    [Symbol.dispose]: () => unwatch(() => true),
  };
}

function isIgnored(folders: ReadonlyMap<string, Rules | undefined>, file: string, isFolder: boolean): boolean {
  const rules = folders.get(parentOf(file));
  return !rules || ignores(rules, path.posix.basename(file), isFolder);
}

function isUnder(folders: ReadonlySet<string>, folder: string): boolean {
  return folders.has(folder) || (folder !== '' && isUnder(folders, parentOf(folder)));
}

/** Changes with the folder's identity, and with any file of rules that lies where nothing is watched. */
function outsideStamp(root: string): string {
  const git = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'git');
  const files = [path.join(git, 'config'), path.join(os.homedir(), '.gitconfig')];
  for (let dir = root, child = ''; dir !== child; child = dir, dir = path.dirname(dir)) {
    const names = ['.git/info/exclude', ...(child ? ['.gitignore', '.gomiignore'] : [])];
    files.push(...names.map((name) => path.join(dir, name)));
  }
  const { ino, birthtimeMs } = fs.statSync(root);
  return [ino, birthtimeMs, ...files.map((file) => fs.existsSync(file) && fs.statSync(file).ctimeMs)].join();
}
