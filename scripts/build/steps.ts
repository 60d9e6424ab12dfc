import { bundleShell } from '../release/desktop.ts';
import { writeNotices } from '../release/notices.ts';
import { stampRelease } from '../release/stamp.ts';
import { stageCodeOss } from './code-oss.ts';
import { bundleExtension } from './extension.ts';
import { bundleOmpPlugin } from './omp-plugin.ts';
import { bundlePrograms } from './programs.ts';
import { stageNode, stageOmp } from './runtimes.ts';
import { bundleWebview } from './webview.ts';
import { bundleWindowPage } from './window-page.ts';

/** In order: a step may write into the folder that an earlier one staged. */
const STEPS: Record<string, () => Promise<void>> = {
  node: stageNode,
  omp: stageOmp,
  'code-oss': stageCodeOss,
  'window-page': bundleWindowPage,
  extension: bundleExtension,
  webview: bundleWebview,
  'omp-plugin': bundleOmpPlugin,
  programs: bundlePrograms,
  electron: bundleShell,
  release: stampRelease,
  notices: writeNotices,
};

/** Builds `dist/gomi-ide`, or only the named steps of it. */
export async function build(only: readonly string[] = []): Promise<void> {
  const unknown = only.find((name) => !(name in STEPS));
  if (unknown) throw new Error(`There is no build step "${unknown}". The steps are ${Object.keys(STEPS).join(', ')}.`);
  for (const [name, step] of Object.entries(STEPS)) {
    if (only.length === 0 || only.includes(name)) await step();
  }
}
