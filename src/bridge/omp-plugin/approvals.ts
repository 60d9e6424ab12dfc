// Review first: nothing that OMP does writes or runs until the user has agreed.
import fs from 'node:fs';
import { messageOf } from '../../common/text/errors.ts';
import { isInside } from '../../platform/real-path.ts';
import { newPlaceholder, redact } from '../../privacy/redact.ts';
import { allowedCommands, setAllowedCommands } from './allowed-commands.ts';
import { reviewAndWrite } from './edit-review.ts';
import { refuseExcluded, withoutExcluded, withoutGuessed } from './excluded-files.ts';
import type { Context, FileWriter, Input, Omp, Part } from './omp-api.ts';
import { needsApprovalEachTime } from './protected.ts';
import { ask, rejection } from './questions.ts';
import type { Terminal } from './terminal.ts';
import { onlyReads, onlyWritesFiles, textOf, unwrapDevice } from './tool-kinds.ts';
import { inUntrustedFolder } from './untrusted-folder.ts';

const SHOWS_FILES = ['read', 'grep', 'ast_grep'];
const ALLOW = 'Allow once';
const ALWAYS = 'Always allow this command in this project';
/** OMP blocks a call whose hook takes over 30 s, and a person may take longer. This is a timer's longest delay. */
const HOOK_TIMEOUT_MS = 2 ** 31 - 1;

/** `ownTools` are the plugin's tools that need no question. */
export function addApprovals(omp: Omp, terminal: Terminal, ownTools: readonly string[]): void {
  let turn = new AbortController();
  /** When the first review of the current tool call began, and the files that the call has written since. */
  let call: { since: number; written: Set<string> } | undefined;
  let scratchDir: string | undefined;
  const notes: string[] = [];
  /** Calls that were allowed as `write xd://NAME`, and come by once more under that name. */
  const allowedDevices = new Set<string>();

  const writer: FileWriter = {
    capabilities: { writeTextFile: true },
    async writeTextFile({ path: file, content }) {
      if (scratchDir && isInside(scratchDir, file)) {
        throw new Error(`${file} is not in the project. Use an absolute path under ${terminal.folder()}.`);
      }
      // OMP works out all the files of an edit first, and the user may save one while reviewing another.
      const modified = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (call && !call.written.has(file) && modified > call.since && modified <= Date.now()) {
        throw new Error(`${file} has changed meanwhile, and was not written. Read it again and redo its edit.`);
      }
      call ??= { since: Date.now(), written: new Set() };
      call.written.add(file);
      const note = await reviewAndWrite(terminal, { file, content, signal: turn.signal });
      if (note) notes.push(note);
    },
  };

  /** Whether this session's writes come to `writer`. Where they cannot, edits are asked about like any other call. */
  function takeOverWrites(context: Context): boolean {
    const agents = omp.pi.AgentRegistry?.global().list() ?? [];
    const session = agents.find((agent) => agent.session?.sessionManager === context.sessionManager)?.session;
    if (session && !session.clientBridge) {
      session.setClientBridge(writer);
      session.settings.override('extensionHandlers.toolCallTimeoutMs', HOOK_TIMEOUT_MS);
      // It would rewrite a file after the user has accepted it.
      session.settings.override('edit.autoRepair.enabled', false);
    }
    return session?.clientBridge === writer;
  }

  async function approve(name: string, input: Input, context: Context): Promise<void> {
    // An edit's result quotes the lines around it, also when it fails.
    if (name === 'edit' || onlyReads(name, input)) refuseExcluded(input, context.cwd);
    if (onlyReads(name, input)) return;
    if (ownTools.includes(name) || (onlyWritesFiles(name, input) && takeOverWrites(context))) return;
    const shown = name === 'bash' ? commandLine(input) : describe(input);
    const placeholder = newPlaceholder(shown);
    if (placeholder)
      throw new Error(`${placeholder} stands for a secret, and only a plain edit or write can restore it.`);

    const folder = terminal.folder();
    const isRoutine = !needsApprovalEachTime(shown);
    const canRemember = name === 'bash' && isRoutine && redact(shown) === shown;
    await terminal.questions.add(async () => {
      if ((isRoutine && terminal.autoApproves) || (canRemember && allowedCommands(folder).includes(shown))) return;
      const ui = terminal.ui();
      if (!ui) throw new Error(`Not run: ${name} needs the user's approval, and nobody can be asked in this mode.`);
      const question = `${name === 'bash' ? 'Run this command' : `Allow ${name}`}?\n${shown}`;
      const answer = await ask(ui, question, canRemember ? [ALLOW, ALWAYS] : [ALLOW], turn.signal);
      if (answer.choice === undefined) throw rejection(`this call of ${name}`, answer.reason);
      if (answer.choice === ALWAYS) setAllowedCommands(folder, [...allowedCommands(folder), shown]);
    });
  }

  omp.on('session_start', (_, context) => {
    takeOverWrites(context);
    if (terminal.launch.untrustedFolder) scratchDir = process.cwd();
  });
  omp.on('agent_end', () => {
    turn.abort();
    turn = new AbortController();
    allowedDevices.clear();
  });

  omp.on('tool_call', async ({ toolName, toolCallId, input: given }, context) => {
    if (allowedDevices.delete(`${toolCallId} ${toolName}`)) return undefined;
    const { untrustedFolder } = terminal.launch;
    const input = untrustedFolder ? inUntrustedFolder(untrustedFolder, toolName, given) : given;
    const meant = unwrapDevice(toolName, input);
    try {
      await approve(meant.name, meant.input, context);
    } catch (error) {
      return { block: true, reason: messageOf(error) };
    }
    if (meant.name !== toolName) allowedDevices.add(`${toolCallId} ${meant.name}`);
    return input === given ? undefined : { input };
  });

  omp.on('tool_result', ({ toolName, input, content, details }, { cwd }) => {
    let parts: Part[];
    try {
      let shareable = SHOWS_FILES.includes(toolName) ? withoutExcluded(content, details, cwd) : content;
      if (toolName === 'edit') shareable = withoutGuessed(content, input, terminal.folder());
      parts = shareable.map((part) => (part.text ? { ...part, text: terminal.redactor.redact(part.text) } : part));
    } catch {
      // After a hook that throws, OMP would send the result as it is.
      parts = [{ type: 'text', text: 'Gomi could not check this result for secrets, so it is withheld.' }];
    }
    if (toolName !== 'edit' && toolName !== 'write') return { content: parts };
    call = undefined;
    return { content: [...parts, ...notes.splice(0).map((text) => ({ type: 'text', text }))] };
  });
}

/** All that decides what a shell call does. It is shown, and remembered, as one text. */
function commandLine({ command, cwd, env }: Input): string {
  const variables = env && Object.keys(env).length > 0 ? `\n# with ${JSON.stringify(env)}` : '';
  return textOf(command) + (cwd ? `\n# in ${textOf(cwd)}` : '') + variables;
}

function describe(input: Input): string {
  return Object.entries(input)
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}`)
    .join('\n');
}
