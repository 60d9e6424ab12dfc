// What all the sessions of one OMP process share: the user's conversation, and the subagents that it starts.
import PQueue from 'p-queue';
import { createRedactor, type Redactor } from '../../privacy/redact.ts';
import { guarded } from '../protocol/guard.ts';
import { defaultLockDir } from '../protocol/lock-files.ts';
import type { Selection } from '../protocol/messages.ts';
import { focusOf, ideContext } from './ide-context.ts';
import { createIdeLink, type IdeLink } from './ide-link.ts';
import { launchOptions, type LaunchOptions } from './launch-options.ts';
import type { Context, Omp, Ui } from './omp-api.ts';

export interface Terminal {
  launch: LaunchOptions;
  link: IdeLink;
  redactor: Redactor;
  /** Questions reach the user one at a time. */
  questions: PQueue;
  /** The user's own session, once it has started. */
  main?: Context;
  /** The copy of the plugin that acts for each session, since it may be both installed and loaded by `gomi omp`. */
  owners: WeakMap<object, Omp>;
  /** Mentions that came before the session did. */
  mentions: Selection[];
  onMention?: () => void;
  /** For the rest of the conversation. */
  acceptsEdits: boolean;
  /** OMP's own flag for a run that nobody attends. */
  autoApproves: boolean;
  /** The project's folder. */
  folder(): string;
  /** Undefined where nobody can be asked, as in `omp -p`. */
  ui(): Ui | undefined;
  /** The `<ide-context>` for now, after a short wait for the IDE. */
  editorContext(): Promise<string | undefined>;
}

/** OMP may import the plugin more than once, so a variable of this module would not be shared. */
const SHARED = Symbol.for('gomi.omp-terminal');

export function theTerminal(): Terminal {
  return ((globalThis as { [SHARED]?: Terminal })[SHARED] ??= createTerminal());
}

function createTerminal(): Terminal {
  const launch = launchOptions();
  const redactor = createRedactor();
  // A context's own `cwd` stays as it was, though `/move` or a resumed conversation takes OMP to another project.
  const folder = (): string => launch.untrustedFolder ?? terminal.main?.sessionManager.getCwd() ?? process.cwd();
  let status: string | undefined;
  const link = createIdeLink({
    cwd: launch.untrustedFolder ?? process.cwd(),
    lockDir: defaultLockDir(),
    preferredPort: Number(process.env.OMP_IDE_PORT),
    onChange() {
      const ui = terminal.ui();
      const name = link.client()?.ide.ideName;
      const next = name && [name, focusOf(link.state(), folder())].filter(Boolean).join(': ');
      if (ui && next !== status) ui.setStatus('gomi-ide', (status = next));
    },
    onMention(selection) {
      terminal.mentions.push(selection);
      terminal.onMention?.();
    },
  });
  const terminal: Terminal = {
    launch,
    link,
    redactor,
    questions: new PQueue({ concurrency: 1 }),
    owners: new WeakMap(),
    mentions: [],
    acceptsEdits: launch.acceptEdits === true,
    autoApproves: process.argv.some((arg) => arg === '--auto-approve' || arg === '--yolo'),
    folder,
    ui: () => (terminal.main?.hasUI ? terminal.main.ui : undefined),
    async editorContext() {
      await link.refresh();
      const client = link.client();
      return client && ideContext(client.ide.ideName, guarded(link.state(), redactor.redact), folder());
    },
  };
  // While OMP is still starting, so that even the one turn of `omp -p` has the context.
  void link.connect();
  return terminal;
}
