// The readers of what agents, models and test runners print.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { followOutput } from '../../src/engine/agents/command/command-output.ts';
import { applyEdits } from '../../src/engine/agents/model/model-edits.ts';
import { namedIn } from '../../src/engine/agents/model/model-files.ts';
import { failureReader } from '../../src/engine/checks/failed-tests.ts';
import { saysTheSame, withoutCode } from '../../src/engine/memory/notes/note-text.ts';
import { readVerdicts } from '../../src/engine/orchestrator/criteria.ts';
import { readChatStream } from '../../src/models/chat-stream.ts';
import { redactedStream } from '../../src/engine/secrets/redacted-stream.ts';
import { chatWithOllama } from '../../src/models/ollama.ts';
import { createRedactor } from '../../src/privacy/redact.ts';
import { serve } from '../routes/support.ts';
import { holds, oneOf, textOf } from '../support/property.ts';

const words = fc
  .array(oneOf('adds', 'a', 'café', '(2)', '>', '#1', "it's", 'x.y', '[ok]'), { minLength: 1 })
  .map((all) => all.join(' '));

test("a failed test's name is read from each runner's lines", async () => {
  const runner = oneOf(
    ' FAIL  a.test.ts > %',
    'not ok 3 - %',
    '✖ % (1.5ms)',
    'FAIL a.test.js\n  ● %',
    '  1 failing\n  1) %:',
    'FAILED a.py::test_b[%] - assert 1',
    'test % ... FAILED',
    'rspec ./a_spec.rb:3 # %',
    'Suite > % FAILED',
    'a.ts(1,2): error TS2304: %',
  );
  await holds(
    fc.property(runner, words, (template, name) => {
      const reader = failureReader();
      for (const line of `ok 1 - fine\n${template.replace('%', () => name)}\ndone`.split('\n')) reader.read(line);
      expect(reader.names()).toEqual([expect.stringContaining(name)]);
    }),
    300,
  );
});

test("a command's result is found among any other lines, and its error is never a success", async () => {
  const event = fc.record({
    type: oneOf('assistant', 'tool_call', 'system'),
    message: fc.jsonValue(),
    tool_call: fc.jsonValue(),
  });
  const noise = fc.array(
    fc.oneof(
      fc.string(),
      event.map((value) => JSON.stringify(value)),
    ),
  );
  const nulls = oneOf({}, { usage: null, total_cost_usd: null }, { subtype: null, error: null });
  await holds(
    fc.property(noise, noise, fc.boolean(), words, nulls, (before, after, is_error, result, rest) => {
      const output = followOutput({ output: 'stream-json' } as any, { said() {}, tool() {}, used() {} } as any);
      const lines = [...before, JSON.stringify({ type: 'result', is_error, result, ...rest }), ...after];
      for (const line of lines) output.line(line, 'stdout');
      expect(output.end(lines.join('\n'))).toEqual({ reply: result, failure: is_error ? result : undefined });
    }),
  );
});

test("Ollama's answer comes through whole, wherever it is split", async () => {
  let pieces: Buffer[] = [];
  const baseUrl = await serve(async (request, response) => {
    if (request.url === '/api/show') return response.end('{}');
    await new Promise((resolve) => response.write(pieces[0], resolve));
    return response.end(pieces[1]);
  });
  const endpoint = { api: 'ollama', baseUrl, query: '', model: 'm', keyAdvice: '' } as const;
  await holds(
    fc.asyncProperty(fc.array(fc.string({ unit: 'binary' })), fc.nat(), async (parts, place) => {
      const lines = [...parts.map((content) => ({ message: { content } })), { done: true }];
      const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
      pieces = [bytes.subarray(0, place % bytes.length), bytes.subarray(place % bytes.length)];
      const answer = await chatWithOllama(endpoint, '{"messages":[]}', new AbortController().signal, {});
      const deltas = await Array.fromAsync(readChatStream(answer, endpoint));
      expect(deltas.map(({ content }) => content).join('')).toBe(parts.join(''));
    }),
    25,
  );
});

test('a review that is cut off, or passes over a criterion, never has it met by mistake', async () => {
  await holds(
    fc.property(fc.array(fc.tuple(fc.boolean(), fc.string()), { minLength: 1 }), fc.nat(), (given, cut) => {
      const verdicts = given.map(([met, reason], at) => ({ criterion: at + 1, met, reason }));
      const criteria = given.map((_, at) => `c${at}`);
      const text = `So {far}:\n\`\`\`json\n${JSON.stringify({ verdicts })}\n\`\`\``;
      const read = (reply: string) => readVerdicts(reply, criteria).map(({ met }) => met);
      expect(read(text)).toEqual(given.map(([met]) => met));
      expect(() => readVerdicts(text, [...criteria, 'more'])).toThrow('no verdict');
      let partial = read(text);
      try {
        partial = read(text.slice(0, cut % text.length));
      } catch {}
      expect(partial).toEqual(read(text));
    }),
  );
});

test('an edit replaces just its text, whatever characters that has', async () => {
  const text = textOf('a', '.', '*', '$&', '\\', '(', '[', '\n', '|', '/');
  await holds(
    fc.property(text, text, text, oneOf('\n', '\r\n'), (around, search, replace, end) => {
      const file = (middle: string) => `${around}\n<${middle}>${around}`.replaceAll('\n', end);
      const edit = { path: 'a', search: `<${search}>`, replace: `<${replace}>` };
      expect(applyEdits([edit], new Map([['a', file(search)]])).get('a')).toBe(file(replace));
    }),
  );
});

test('a file is found in a prompt however the sentence sets it off', async () => {
  const files = ['a.js', 'src/b.ts', 'my notes.md', 'app/[id]/page.tsx', '.eslintrc', '@types/c.d.ts', 'é.py'];
  const setting = oneOf('%', '`%`', '"%",', '(%)', '@%', './%', '%.', '%:12', '**%**', '%?', '“%”', '%...', '%#L3');
  await holds(
    fc.property(oneOf(...files), setting, (file, around) => {
      expect(namedIn(`Please fix ${around.replace('%', file)} soon`, files)).toEqual([file]);
    }),
    300,
  );
});

test('a secret is hidden wherever it stands and however its text arrives, and comes back', async () => {
  const secret = fc.stringMatching(/^[A-Za-z0-9]{20}$/).map((random) => `q7Z2${random}4k9`);
  const place = oneOf('API_KEY=%', 'password: "%"', 'Bearer %', 'x://u:%@h', 'ghp_%', '--token %', 'the key is %');
  const around = textOf('word', ' ', '\n', '\r\n', 'é', '= ', ': ', '"" ', 'key ', 'token ');
  await holds(
    fc.property(secret, place, around, around, fc.integer({ min: 1, max: 40 }), (value, form, before, after, size) => {
      const text = `${before} ${form.replace('%', value)} ${after}`;
      const redactor = createRedactor();
      expect(redactor.redact(text)).not.toContain(value.slice(4, 16));
      expect(redactor.restore(redactor.redact(text))).toBe(text);
      const stream = redactedStream();
      let shown = '';
      for (let at = 0; at < text.length; at += size) {
        stream.write(text.slice(at, at + size));
        shown += stream.take(false);
      }
      expect(shown + stream.take(true)).not.toMatch(/q7Z2|4k9/);
    }),
  );
});

test('a note equals itself in any case, never its negation, and strict mode leaves none of its code', async () => {
  await holds(
    fc.property(words, words, oneOf('```\n%\n```', '~~~js\n%', '    %', '`%`', '%'), (start, end, block) => {
      const isSame = saysTheSame(`Do ${start} use ${end}`);
      expect([isSame(`DO ${start} USE ${end}.`), isSame(`Do ${start} not use ${end}`)]).toEqual([true, false]);
      const kept = withoutCode(`Mind this\n${block.replace('%', 'total = quokka(1);')}\n${end}`);
      expect(kept).toMatch(/^Mind this/);
      expect(kept).not.toContain('quokka');
    }),
  );
});
