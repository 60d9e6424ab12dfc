import { mkdirSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { EngineCall } from '../../common/protocol/engine-api.ts';
import { gomiHome } from '../../platform/home.ts';
import type { Engines } from './engines.ts';
import { openFolderEngine, type FolderEngine } from './folder-engine.ts';

/** Set-up holds for every project, so a window with no folder does it in the engine of an empty one. */
export function setUpCalls(context: vscode.ExtensionContext, engines: Engines): EngineCall {
  let standIn: FolderEngine | undefined;
  function open(): FolderEngine {
    const dir = path.join(gomiHome(), 'no-folder');
    mkdirSync(dir, { recursive: true });
    const engine = openFolderEngine(engines.install, { uri: vscode.Uri.file(dir), name: 'Set-up', index: 0 });
    context.subscriptions.push(engine);
    return engine;
  }
  return (method, params) => (engines.current() ?? (standIn ??= open())).call(method, params);
}
