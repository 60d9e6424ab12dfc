import type * as vscode from 'vscode';
import { registerEngines } from './engines.ts';
import { registerDrift } from './review/drift.ts';

export function activate(context: vscode.ExtensionContext): void {
  const engines = registerEngines(context);
  registerDrift(context, engines);
}
