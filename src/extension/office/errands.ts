// The contribution's half of a launch into this window, and of the warning on closing it.
import * as vscode from 'vscode';
import { z } from 'zod';
import { MAX_REQUEST_CHARS } from '../../common/run/limits.ts';
import { parseAs } from '../../common/text/parse.ts';
import { isActive } from '../../common/run/state.ts';
import { paragraphs } from '../../common/text/text.ts';
import { MENU_COMMANDS, NEXT_ERRAND, WARN_ON_CLOSE, type Errand } from '../../common/protocol/window-protocol.ts';
import type { Engines } from '../folders/engines.ts';
import type { FolderEngine } from '../folders/folder-engine.ts';
import { notify, reportingErrors } from '../window/messages.ts';
import type { Hub } from './hub.ts';
import type { Views } from './views.ts';

const position = z.int().positive().optional();
const errandSchema: z.ZodType<Errand> = z.object({
  file: z.object({ path: z.string(), line: position, column: position }).optional(),
  request: z.string().max(MAX_REQUEST_CHARS).optional(),
  command: z.enum(MENU_COMMANDS).optional(),
  problem: z.string().optional(),
});

export function registerErrands(context: vscode.ExtensionContext, engines: Engines, hub: Hub, views: Views): void {
  async function run({ file, request, problem, command }: Errand): Promise<void> {
    if (problem) throw new Error(problem);
    // It may wait on the user, and later errands must not.
    if (command) void vscode.commands.executeCommand(command);
    if (file) {
      const at = new vscode.Position((file.line ?? 1) - 1, (file.column ?? 1) - 1);
      const selection = file.line ? new vscode.Range(at, at) : undefined;
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file.path), { preview: false, selection });
    }
    if (!request) return;
    const draft = paragraphs(hub.memory().draft, request);
    if (draft.length > MAX_REQUEST_CHARS)
      throw new Error('The link’s request does not fit after the text that you have typed.');
    hub.remember({ draft, runId: null });
    await views.goTo('composer');
    notify('info', 'A link has filled in the request. Read it before you send it.');
  }

  async function runErrands(): Promise<never> {
    for (;;) {
      const errand: unknown = await vscode.commands.executeCommand(NEXT_ERRAND);
      await reportingErrors(() => run(parseAs(errandSchema, errand, 'This window’s address cannot be followed')));
    }
  }

  const open = new Set<FolderEngine>();
  let warns: boolean | undefined;
  function updateWarning(): void {
    const active = [...open].some(
      ({ folder, state }) =>
        vscode.workspace.getWorkspaceFolder(folder.uri) && Object.values(state.runs).some(isActive),
    );
    if (active !== warns) vscode.commands.executeCommand(WARN_ON_CLOSE, (warns = active)).then(undefined, withoutPage);
  }

  runErrands().catch(withoutPage);
  context.subscriptions.push(
    engines.onDidChangeCurrent(updateWarning),
    engines.each((engine) => {
      open.add(engine);
      engine.onEvents(updateWarning);
      engine.onStatus(updateWarning);
    }),
  );
}

/** A desktop build of Code - OSS has no page script, and so neither command. */
function withoutPage(): void {}
