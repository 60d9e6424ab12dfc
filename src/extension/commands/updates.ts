import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { gomiHome } from '../../platform/home.ts';
import type { Install } from '../../platform/install.ts';
import { releaseSchema, type PackageFormat } from '../../updates/release.ts';
import { downloadUpdate, findUpdate, installedFormat, type Update } from '../../updates/updates.ts';
import { notify, registerCommands } from '../window/messages.ts';

const LAST_CHECK = 'gomi.updates.lastCheck';
const HOUR_MS = 3_600_000;

const NEXT_STEP: Record<PackageFormat, string> = {
  deb: 'Install it with sudo apt-get install and that path, then restart Gomi IDE.',
  tarball: 'Close Gomi IDE, and unpack it in place of the folder that you run Gomi from.',
  AppImage: 'Close Gomi IDE, and put it in place of your AppImage.',
  dmg: 'Quit Gomi IDE, open it, and drag the app to Applications.',
  nsis: 'Close Gomi IDE, and run it.',
  fork: 'Close Gomi IDE, and run it.',
};

/** Both settings are the user's alone: a project's own settings cannot change them. */
const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('gomi.updates');

export function registerUpdates(context: vscode.ExtensionContext, install: Install): void {
  async function check({ asked }: { asked: boolean }): Promise<void> {
    const release = releaseSchema.parse(JSON.parse(await readFile(install.release, 'utf8')));
    const feed = settings().get('feed', '').trim() || release.feed;
    if (!feed) {
      throw new Error('This build was not made by a release, so it has no feed. Name one in gomi.updates.feed.');
    }
    const format = installedFormat(install.root, process.env);
    const update = await findUpdate(feed, { version: release.version, format, arch: process.arch });
    if (update) {
      const size = `${Math.ceil(update.file.size / 1e6)} MB`;
      notify('info', `Gomi IDE ${update.version} is out (${size}). You have ${release.version}.`, {
        Download: () => download(update, format, release.publicKey),
      });
    } else if (asked) notify('info', `Gomi IDE ${release.version} is the newest version.`);
  }

  async function checkIfDue(): Promise<void> {
    const isDue = Date.now() - context.globalState.get(LAST_CHECK, 0) > 24 * HOUR_MS;
    if (settings().get('checkAutomatically') !== true || !isDue) return;
    await context.globalState.update(LAST_CHECK, Date.now());
    // Being offline is not worth an interruption. The command says what is wrong.
    await check({ asked: false }).catch((error: unknown) => console.warn('The check for updates failed:', error));
  }

  const timer = setInterval(() => void checkIfDue(), HOUR_MS);
  void checkIfDue();
  context.subscriptions.push(
    { dispose: () => clearInterval(timer) },
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('gomi.updates') && checkIfDue()),
  );
  registerCommands(context, {
    'gomi.checkForUpdates': () => check({ asked: true }),
    'gomi.showNotices': () => vscode.window.showTextDocument(vscode.Uri.file(install.notices)),
  });
}

async function download(update: Update, format: PackageFormat, publicKey?: string): Promise<void> {
  const title = `Downloading Gomi IDE ${update.version}`;
  const cancelled = new AbortController();
  try {
    const file = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => cancelled.abort());
        return downloadUpdate(update, {
          dir: path.join(gomiHome(), 'updates'),
          publicKey,
          signal: cancelled.signal,
          onBytes: (count) => progress.report({ increment: (count / update.file.size) * 100 }),
        });
      },
    );
    const proof = publicKey ? 'signature and checksum' : 'checksum';
    notify('info', `Saved ${file}, and verified its ${proof}. ${NEXT_STEP[format]}`, {
      'Copy the Path': () => vscode.env.clipboard.writeText(file),
    });
  } catch (error) {
    if (!cancelled.signal.aborted) throw error;
  }
}
