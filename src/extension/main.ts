import type * as vscode from 'vscode';
import { registerBridge } from './bridge/register-bridge.ts';
import { registerEngines } from './folders/engines.ts';
import { registerImport } from './import/register-import.ts';
import { registerMemorySearch } from './commands/memory-search.ts';
import { registerOffice } from './office/office.ts';
import { registerReview } from './review/commands.ts';
import { registerUpdates } from './commands/updates.ts';

export function activate(context: vscode.ExtensionContext): void {
  const engines = registerEngines(context);
  registerReview(context, engines);
  registerOffice(context, engines);
  registerMemorySearch(context, engines);
  registerBridge(context, engines);
  registerImport(context);
  registerUpdates(context, engines.install);
}
