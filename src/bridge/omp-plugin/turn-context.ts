// What the editor adds to the conversation: its context before a turn, and the user's mentions.
import { guarded } from '../protocol/guard.ts';
import { mentionText } from '../protocol/markup.ts';
import type { Message, Omp } from './omp-api.ts';
import type { Terminal } from './terminal.ts';

const CONTEXT = 'gomi-ide-context';
const MENTION = 'gomi-ide-mention';
/** What the plugin of omp-ide-bridge adds, if that is installed too: the same again, and without the privacy guard. */
const DUPLICATES = ['ide-context', 'ide-mention'];

export function addTurnContext(omp: Omp, terminal: Terminal): void {
  let current: Message | undefined;

  function deliverMentions(): void {
    const mentions = terminal.mentions.splice(0);
    for (const selection of guarded(mentions, terminal.redactor.redact)) {
      const content = mentionText(selection, terminal.folder());
      omp.sendMessage({ customType: MENTION, content, display: false, attribution: 'user' }, { deliverAs: 'nextTurn' });
      terminal.ui()?.notify(`${content.split('\n', 1)[0]} goes with your next message.`, 'info');
    }
  }

  omp.on('session_start', (_, context) => {
    if (context.sessionManager !== terminal.main?.sessionManager) return;
    terminal.onMention = deliverMentions;
    deliverMentions();
  });

  omp.on('before_agent_start', async (_, context) => {
    if (context.sessionManager !== terminal.main?.sessionManager) return undefined;
    const content = await terminal.editorContext();
    current = content ? { customType: CONTEXT, content, display: false, attribution: 'agent' } : undefined;
    // The log, not a variable, says what the model has been told, so this holds after a resume or a branch as well.
    const last = context.sessionManager.getBranch().findLast(({ customType }) => customType === CONTEXT);
    return current && last?.content !== content ? { message: current } : undefined;
  });

  omp.on('context', (event) => {
    const messages = event.messages.filter(({ customType = '' }) => !DUPLICATES.includes(customType));
    if (current && !messages.some(({ customType }) => customType === CONTEXT)) {
      // Compaction has taken it, perhaps in the middle of a turn. After the summary, it keeps the prefix cacheable.
      const summary = messages.findIndex(({ role }) => role === 'compactionSummary');
      messages.splice(summary + 1, 0, { ...current, role: 'custom', timestamp: messages[0]?.timestamp });
    }
    return { messages };
  });
}
