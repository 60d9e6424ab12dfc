import { expect, test } from 'vitest';
import { EMPTY_STATE } from '../../src/common/run/state.ts';
import { createHub } from '../../src/extension/office/hub.ts';

test("the composer's draft and history are saved without a pasted secret", () => {
  let saved = '';
  const hub = createHub({
    surroundings: () => ({ folder: { path: '/project' } }),
    state: () => EMPTY_STATE,
    load: () => undefined,
    save: (value: unknown) => void (saved = JSON.stringify(value)),
  } as any);
  const text = 'Log in with PASSWORD=zyxwvut1';
  hub.remember({ draft: text, history: [text], attachments: [{ kind: 'text', label: 'a log', text }] });
  expect(saved.match(/PASSWORD=\[redacted-/g)).toHaveLength(3);
  expect(saved).not.toContain('zyxwvut');
  expect(hub.memory().draft).toBe(text);
});
