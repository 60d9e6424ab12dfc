// The parts of set-up that a page is not trusted with: keys, and the policy.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { EngineCall } from '../../common/protocol/engine-api.ts';
import { PROVIDERS } from '../../common/routes/routes.ts';
import { changeUserSettings } from '../../settings/change-settings.ts';
import { readUserSettings, userSettingsFile } from '../../settings/user-settings.ts';
import type { Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { notify, registerCommands } from '../window/messages.ts';

/** A page names the endpoint as `path`. */
type Target = { path?: string } | undefined;

const SWITCH = { true: 'On', false: 'Off' };

/** Each setting's values, as they are written in the file, with what they mean. */
const POLICY_CHOICES: Record<string, { title: string; values: Record<string, string> }> = {
  policy: {
    title: 'Where models may work',
    values: {
      'trusted-workspaces': 'In workspaces that you trust',
      'demo-only': 'Nowhere: the demo runs in their place',
      'allow-all': 'In any folder, trusted or not',
    },
  },
  planApproval: {
    title: 'Plans that wait for you',
    values: { 'multi-task': 'Those of more than one task', always: 'All', never: 'None' },
  },
  'transports.http': { title: "Routes that call a model's API", values: SWITCH },
  'transports.cli': { title: 'Routes that start a program', values: SWITCH },
};

async function editPolicy(): Promise<void> {
  const { policy, planApproval, transports } = readUserSettings(process.env);
  const now: Record<string, unknown> = {
    policy,
    planApproval,
    'transports.http': transports.http,
    'transports.cli': transports.cli,
  };
  const setting = await vscode.window.showQuickPick(
    Object.entries(POLICY_CHOICES).map(([name, { title, values }]) => ({
      name,
      values,
      label: title,
      description: values[String(now[name])] ?? 'Off until you connect one',
    })),
    { title: 'Policy, for all of your workspaces' },
  );
  if (!setting) return;
  const items = Object.entries(setting.values).map(([description, label]) => ({ label, description }));
  const value = (await vscode.window.showQuickPick(items, { title: setting.label }))?.description;
  if (value) changeUserSettings([[setting.name.split('.'), value in SWITCH ? value === 'true' : value]], process.env);
}

export function registerSetUp(
  context: vscode.ExtensionContext,
  engines: Engines,
  office: { call: EngineCall; open(): unknown; refresh(): void },
): void {
  const file = userSettingsFile(process.env);

  async function pickEndpoint(): Promise<string | undefined> {
    const routes = await office.call('setUp.routes', {});
    const items = [...routes, ...PROVIDERS].flatMap(({ title, endpoint }) =>
      endpoint ? { label: title, description: endpoint } : [],
    );
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Whose key?' }))?.description;
  }

  registerCommands(context, {
    'gomi.setUp': () => office.open(),
    'gomi.editPolicy': editPolicy,
    async 'gomi.setKey'(target: Target) {
      const endpoint = target?.path ?? (await pickEndpoint());
      if (endpoint === undefined) return;
      const key = await vscode.window.showInputBox({
        title: `API key for ${new URL(endpoint).origin}`,
        prompt: 'It is sent there and nowhere else. Agents and the office never see it.',
        password: true,
        ignoreFocusOut: true,
      });
      if (key) notify('info', await office.call('setUp.key', { endpoint, key }));
    },
    async 'gomi.removeKey'(target: Target) {
      const endpoint = target?.path ?? (await pickEndpoint());
      if (endpoint) notify('info', await office.call('setUp.key', { endpoint, key: null }));
    },
    async 'gomi.openSettings'() {
      if (!fs.existsSync(file)) changeUserSettings([], process.env);
      const document = await vscode.workspace.openTextDocument(file);
      await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, 'jsonc'));
    },
  });

  async function refreshInfo(engine: FolderEngine): Promise<void> {
    const info = await engine.call('workspace.info', {});
    Object.assign(engine.info ?? {}, info);
    office.refresh();
  }

  // The file also changes by hand, and from `gomi config`.
  const watcher = fs.watch(path.dirname(file), (_, name) => {
    if (name === path.basename(file)) engines.each((engine) => void refreshInfo(engine).catch(() => {})).dispose();
  });
  watcher.on('error', console.error);
  context.subscriptions.push({ dispose: () => watcher.close() });
}
