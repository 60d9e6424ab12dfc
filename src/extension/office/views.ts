import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { PANE_PLACES, type Place, type Surface } from '../../common/protocol/office-protocol.ts';
import { allTabs } from '../window/open-files.ts';
import type { Hub, PageLink } from './hub.ts';

const PANE = 'gomi.pane';
const TAB = 'gomi.office';
/** How long the workbench gets to hand over a restored tab that is on screen. */
const RESTORE_MS = 2000;

export interface Views {
  openTab(preserveFocus?: boolean): void;
  openPane(): PromiseLike<unknown>;
  /** Takes the user to a place: on the page that has it, or else in the pane. */
  goTo(place: Place): Promise<void>;
}

/** The pages share the workbench's origin, so a script in one would control the IDE. Only our own files may load. */
function pageHtml(webview: vscode.Webview, files: vscode.Uri, surface: Surface): string {
  const base = `${webview.asWebviewUri(files).toString()}/`;
  // The files' host has a `+` in its name, which a policy cannot spell. Chunks inherit their importer's nonce.
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    // Phaser's built-in textures are data URLs.
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gomi Office</title>
<link rel="stylesheet" nonce="${nonce}" href="${base}office.css">
<script type="module" nonce="${nonce}" src="${base}office.js"></script>
</head>
<body data-surface="${surface}"></body>
</html>`;
}

export function registerViews(context: vscode.ExtensionContext, hub: Hub): Views {
  const files = vscode.Uri.joinPath(context.extensionUri, 'webview');
  let tab: vscode.WebviewPanel | undefined;
  let restoreTimer: NodeJS.Timeout | undefined;

  function load(view: vscode.WebviewView | vscode.WebviewPanel, surface: Surface): PageLink {
    const { webview } = view;
    const link = hub.connect(surface, (message) => void webview.postMessage(message));
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [files] };
    webview.onDidReceiveMessage((message) => void link.receive(message));
    webview.html = pageHtml(webview, files, surface);
    link.setVisible(view.visible);
    view.onDidDispose(() => link.dispose());
    return link;
  }

  function adopt(panel: vscode.WebviewPanel): void {
    if (tab) return void panel.dispose();
    tab = panel;
    panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'branding/gomi.svg');
    const link = load(panel, 'tab');
    panel.onDidChangeViewState(() => link.setVisible(panel.visible));
    panel.onDidDispose(() => (tab = undefined));
  }

  /** Office tabs that this host has no hold on: restored but not yet shown, or left by a host that was restarted. */
  const strayTabs = (): vscode.Tab[] =>
    tab ? [] : allTabs().filter(({ input }) => input instanceof vscode.TabInputWebview && input.viewType.endsWith(TAB));

  function openTab(preserveFocus = false): void {
    if (tab) return tab.reveal(undefined, preserveFocus);
    const strays = strayTabs();
    const viewColumn = strays[0]?.group.viewColumn ?? vscode.ViewColumn.Active;
    adopt(
      vscode.window.createWebviewPanel(
        TAB,
        'Gomi Office',
        { viewColumn, preserveFocus },
        { retainContextWhenHidden: true },
      ),
    );
    void vscode.window.tabGroups.close(strays, true);
  }

  // The workbench hands a tab back after a reload, but leaves it dead after a restart of the extension host.
  function replaceDeadTab(): void {
    clearTimeout(restoreTimer);
    const shown = (): boolean => strayTabs().some(({ isActive }) => isActive);
    if (shown()) restoreTimer = setTimeout(() => shown() && openTab(true), RESTORE_MS);
  }

  const openPane = (): PromiseLike<unknown> => vscode.commands.executeCommand(`${PANE}.focus`);

  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider(
      PANE,
      {
        resolveWebviewView(view) {
          const link = load(view, 'pane');
          view.onDidChangeVisibility(() => link.setVisible(view.visible));
        },
      },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.window.registerWebviewPanelSerializer(TAB, { deserializeWebviewPanel: async (panel) => adopt(panel) }),
    vscode.window.tabGroups.onDidChangeTabs(replaceDeadTab),
    { dispose: () => clearTimeout(restoreTimer) },
  );
  replaceDeadTab();

  return {
    openTab,
    openPane,
    async goTo(place) {
      const inPane = PANE_PLACES.includes(place) && hub.onScreen().includes('pane');
      if (tab?.visible && !inPane) tab.reveal();
      else await openPane();
      hub.show(place);
    },
  };
}
