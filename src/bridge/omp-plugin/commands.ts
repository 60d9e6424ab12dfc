// The slash commands.
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../common/text/errors.ts';
import { defaultLockDir, findIdes, type FoundIde } from '../protocol/lock-files.ts';
import { allowedCommands, setAllowedCommands } from './allowed-commands.ts';
import type { Omp } from './omp-api.ts';
import type { Terminal } from './terminal.ts';
import { connectedIde } from './tools.ts';

export function addCommands(omp: Omp, terminal: Terminal): void {
  const { link } = terminal;
  /** As last shown, so that a number still means the same window when another has opened since. */
  let listed: FoundIde[] | undefined;

  const add = (name: string, description: string, run: (args: string) => Promise<string> | string): void =>
    omp.registerCommand(name, {
      description,
      async handler(args, { ui, hasUI }) {
        const say = (text: string, type: 'info' | 'error'): void =>
          hasUI ? ui.notify(text, type) : void process.stderr.write(`${text}\n`);
        try {
          say(await run(args.trim()), 'info');
        } catch (error) {
          say(messageOf(error), 'error');
        }
      },
    });

  add('ide', 'Show the IDE connection; /ide N connects to one, /ide off disconnects', async (args) => {
    if (args === 'off') link.disconnect();
    else if (args) {
      const ide = (listed ?? findIdes(defaultLockDir()))[Number(args) - 1];
      if (!ide) throw new Error(`There is no IDE "${args}". /ide lists them, and /ide off disconnects.`);
      await link.connect(ide);
    }
    const connected = link.client()?.ide;
    listed = findIdes(defaultLockDir());
    return [
      connected ? `Connected to ${connected.ideName} on port ${connected.port}.` : 'Not connected to an IDE.',
      ...listed.map((ide, at) => `${at + 1}. ${ide.ideName}, port ${ide.port}: ${ide.workspaceFolders.join(', ')}`),
    ].join('\n');
  });

  add('office', "Hand a larger job to Gomi's office, with the editor's context", async (request) => {
    if (!request) throw new Error('Say what the office should do: /office REQUEST');
    const context = await terminal.editorContext();
    const client = connectedIde(terminal);
    if (!client.offers('startOfficeRun')) {
      throw new Error(`${client.ide.ideName} has no office. Open this folder in Gomi IDE, or use gomi run.`);
    }
    const uri = pathToFileURL(terminal.folder()).href;
    const { runId } = await client.call('startOfficeRun', { uri, request, context });
    return `The CEO has it, as run ${runId}. Follow it in the office.`;
  });

  add('allowed', 'Show what OMP may do without asking; /allowed clear takes it all back', (args) => {
    if (args === 'clear') {
      terminal.acceptsEdits = false;
      setAllowedCommands(terminal.folder(), []);
    } else if (args) throw new Error('Use /allowed or /allowed clear.');
    const commands = allowedCommands(terminal.folder());
    return [
      terminal.acceptsEdits ? 'Edits are accepted without review.' : 'Each edit is reviewed.',
      commands.length > 0 ? 'Always allowed in this project:' : 'Each command is asked about.',
      ...commands,
    ].join('\n');
  });
}
