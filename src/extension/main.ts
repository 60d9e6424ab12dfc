import type * as vscode from 'vscode';
import { registerEngines } from './engines.ts';
import { registerReview } from './review/commands.ts';

export function activate(context: vscode.ExtensionContext): void {
  const engines = registerEngines(context);
  registerReview(context, engines);
}
