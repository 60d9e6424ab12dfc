// How the office reaches a user who is looking elsewhere: the badge, the status bar and notifications.
import * as vscode from 'vscode';
import type { Place } from '../../common/protocol/office-protocol.ts';
import { EMPTY_STATE, isActive, needsYou, workTasks, type Need, type Run } from '../../common/run/state.ts';
import { plural } from '../../common/text/text.ts';
import { excerpt, joined, usageText } from '../../common/text/wording.ts';
import type { Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { notify } from '../window/messages.ts';
import type { Hub } from './hub.ts';
import type { Views } from './views.ts';

const UPDATE_MS = 200;

interface Alert {
  key: string;
  level: 'info' | 'error';
  text: string;
  run: Run;
  place: Place;
}

function alertOf(need: Need): Alert {
  const { run } = need;
  const request = `request ${run.id}${run.demo ? ' (demo)' : ''}`;
  const alert = (key: string | undefined, place: Place, text: string): Alert => ({
    key: `${run.id} ${need.kind} ${key}`,
    level: 'info',
    run,
    place,
    text,
  });
  if (need.kind === 'question')
    return alert(need.question.id, 'needs', `A question in ${request}: ${excerpt(need.question.text)}`);
  if (need.kind === 'plan') return alert('', 'plan', `The plan for ${request} is ready.`);
  return alert(
    '',
    'proposal',
    `The proposal for ${request} is ready: ${plural(run.proposal?.files.length ?? 0, 'file')}.`,
  );
}

function alertsOf({ state }: FolderEngine): Alert[] {
  const endings = Object.values(state.runs).flatMap((run): Alert[] => {
    const ending = { key: `${run.id} ${run.status}`, run, place: 'guide' } as const;
    if (run.status === 'answered')
      return [{ ...ending, level: 'info', text: `The CEO has answered request ${run.id}.` }];
    if (run.status !== 'failed') return [];
    return [{ ...ending, level: 'error', text: `Request ${run.id} failed: ${excerpt(run.error ?? '')}` }];
  });
  return [...needsYou(state).map(alertOf), ...endings];
}

export function registerSignals(context: vscode.ExtensionContext, engines: Engines, hub: Hub, views: Views): void {
  // A webview view has no badge until it has been opened. This view is never shown, and is there to carry it.
  const badge = vscode.window.createTreeView('gomi.badge', {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item },
  });
  const item = (
    id: string,
    name: string,
    alignment: vscode.StatusBarAlignment,
    command: string,
  ): vscode.StatusBarItem => Object.assign(vscode.window.createStatusBarItem(id, alignment, 0), { name, command });
  const work = item('work', 'Gomi Office', vscode.StatusBarAlignment.Left, 'gomi.openOffice');
  const needs = item('needs', 'Gomi: Needs You', vscode.StatusBarAlignment.Left, 'gomi.showNeeds');
  const usage = item('usage', 'Gomi: Tokens and Cost', vscode.StatusBarAlignment.Right, 'gomi.openOffice');
  work.tooltip = 'Open the office';
  needs.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  function draw(): void {
    const state = engines.current()?.state ?? EMPTY_STATE;
    const active = Object.values(state.runs).filter(isActive);
    const running = active.flatMap(workTasks).filter(({ status }) => status === 'working').length;
    const doing =
      running > 0
        ? `${plural(running, 'task')} running`
        : active.some(({ status }) => status === 'planning') && 'planning';
    const waiting = needsYou(state).length;
    const needsText = `${waiting} ${waiting === 1 ? 'needs' : 'need'} you`;
    const spent = usageText(state.runs[hub.memory().runId ?? '']?.usage ?? {});
    badge.badge = waiting > 0 ? { value: waiting, tooltip: needsText } : undefined;
    set(work, joined('$(organization) Office', doing, doing && active.every(({ demo }) => demo) && 'demo'));
    set(needs, waiting > 0 ? `$(bell-dot) ${needsText}` : '');
    set(usage, spent && `This run: ${spent}`);
  }

  function watch(engine: FolderEngine): void {
    const keys = (alerts: Alert[]): Set<string> => new Set(alerts.map(({ key }) => key));
    let known = keys(alertsOf(engine));
    let timer: NodeJS.Timeout | undefined;
    const update = (): void => {
      timer = undefined;
      draw();
      const alerts = alertsOf(engine);
      const current = engine === engines.current();
      if (!current || hub.onScreen().length === 0) {
        for (const alert of alerts.filter(({ key }) => !known.has(key))) raise(engine, alert, current);
      }
      known = keys(alerts);
    };
    engine.onEvents(() => (timer ??= setTimeout(update, UPDATE_MS)));
    engine.onStatus(() => {
      known = keys(alertsOf(engine));
      draw();
    });
  }

  function raise(engine: FolderEngine, { level, text, run, place }: Alert, current: boolean): void {
    if (!current) {
      return notify(level, `${engine.folder.name}: ${text}`, {
        'Choose Folder': () => vscode.commands.executeCommand('gomi.pickFolder'),
      });
    }
    notify(level, text, {
      Show() {
        if (engine === engines.current()) hub.remember({ runId: run.id });
        return views.goTo(place);
      },
    });
  }

  context.subscriptions.push(badge, work, needs, usage, engines.each(watch), engines.onDidChangeCurrent(draw));
  hub.onRunChosen(draw);
  draw();
}

function set(item: vscode.StatusBarItem, text: string): void {
  if (item.text === text) return;
  item.text = text;
  if (text) item.show();
  else item.hide();
}
