import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readResult } from '../../src/engine/agents/agent-result.ts';
import { applyEdits, readEdits } from '../../src/engine/agents/model/model-edits.ts';
import { namedIn } from '../../src/engine/agents/model/model-files.ts';

const seeded = { seed: 6, numRuns: 200 };
const whole = {
  summary: 'Done.',
  findings: ['Slow query', { text: 'Use UTC', importance: 'high' }],
  recommendations: ['Index it'],
  proposedFiles: ['a.js'],
  confidence: 0.8,
};

test('a result may lack its version, and a later version stays plain text', () => {
  const result = readResult(JSON.stringify({ schemaVersion: 1, ...whole }));
  expect(result.summary).toBe(
    'Done.\n\nFindings:\n- Slow query\n- Use UTC\n\nRecommendations:\n- Index it\n\nFiles that it names:\n- a.js\n\nIts own confidence: 0.8',
  );
  expect(result.findings.map(({ importance }) => importance)).toEqual(['low', 'high']);
  expect(readResult(`Here:\n\`\`\`json\n${JSON.stringify(whole)}\n\`\`\``)).toEqual(result);
  for (const plain of [
    JSON.stringify({ schemaVersion: 2, ...whole }),
    'The API now returns {"summary": "x"}.',
    'Done.',
  ])
    expect(readResult(plain)).toEqual({ summary: plain, findings: [] });
});

test('a result that was cut off is closed and marked, and its half finding is not passed on', () => {
  const { summary, findings } = readResult('{"summary": "Done.", "findings": ["Whole", "It is safe to');
  expect(summary).toMatch(/^\(This result was cut off\.\)\n\nDone\./);
  expect(findings.map(({ text }) => text)).toEqual(['Whole']);
});

test('no text makes the result reader throw, and no cut result passes as whole', async () => {
  const text = JSON.stringify(whole);
  await fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (any) => typeof readResult(`{"summary":${any}`).summary === 'string'),
    seeded,
  );
  for (let end = 1; end < text.length; end++) {
    const { summary } = readResult(text.slice(0, end));
    expect(summary === text.slice(0, end) || summary.includes('cut off')).toBe(true);
  }
});

test('edits come back as they were sent, and never once they are cut', async () => {
  const edit = fc.record({ path: fc.constant('a.js'), search: fc.string(), replace: fc.string({ unit: 'grapheme' }) });
  await fc.assert(
    fc.property(fc.array(edit, { maxLength: 3 }), fc.nat(), (edits, cut) => {
      const text = JSON.stringify({ summary: 's', edits });
      expect(readEdits(`Sure!\n${text}\nBye {}`).edits).toEqual(edits);
      expect(() => readEdits(text.slice(0, cut % text.length))).toThrow(/./);
    }),
    seeded,
  );
});

test('an edit changes its one match and keeps the line endings', () => {
  const apply = (text: string | null, search: string, replace: string) =>
    applyEdits([{ path: 'a', search, replace }], new Map([['a', text]])).get('a');
  expect(apply('\uFEFFa(1)\r\nb\r\nc', 'a(1)\nb', '$&\nx\nb')).toBe('\uFEFF$&\r\nx\r\nb\r\nc');
  expect(apply(null, '', 'new')).toBe('new');
  expect(() => apply('x\nx\n', 'x', 'y')).toThrow('more than once');
  expect(() => apply('x\n', 'z', 'y')).toThrow('does not hold');
  expect(() => apply('x\n', '', 'y')).toThrow('exists already');
});

test('a prompt names files, and a listing of the project does not', () => {
  const files = ['a.js', 'b.js', 'c.js', 'src/api.js', 'my notes.md'];
  expect(namedIn('Files:\na.js\nb.js\nc.js\n\n- b.js:3  x\nSee my notes.md\nFix `api.js`.', files)).toEqual([
    'src/api.js',
    'my notes.md',
    'b.js',
  ]);
});
