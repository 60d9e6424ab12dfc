import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { attempt } from '../../scripts/eval/attempt.ts';
import { readCases, type Case } from '../../scripts/eval/cases.ts';
import { root } from '../../scripts/repository.ts';
import { task } from '../support/engine.ts';
import { git, tempDir } from '../support/files.ts';
import { isPlanning } from '../support/shop.ts';
import { withModel } from '../support/with-model.ts';

const cases = await readCases(path.join(root, 'eval', 'cases'));
const solutionOf = ({ dir }: Case) => path.join(dir, 'solution.patch');

test.each(cases)('the hidden tests of $name fail as the project is, and pass with the solution', async (one) => {
  const [idle, solved] = await Promise.all([
    attempt(one, async () => ({})),
    attempt(one, async (dir) => (git(dir, 'apply', solutionOf(one)), {})),
  ]);
  expect([idle.passed, solved.passed]).toEqual([false, true]);
});

test('the table gives what each contender really did, and no hidden test reaches the model', async () => {
  const [solved, unsolved] = ['ledger-rounding', 'links-escape'].map((name) => cases.find((one) => one.name === name)!);
  const { model, gomi } = await withModel(tempDir(), (request) => {
    if (isPlanning(request)) return { text: JSON.stringify({ tasks: [task('a')] }) };
    if (!request.prompt.includes(solved.request.trim()) || request.toolResults.length > 0)
      return { text: 'It is fixed.' };
    return {
      tool: 'bash',
      args: { command: `ls; git apply <<'END'\n${fs.readFileSync(solutionOf(solved), 'utf8')}END` },
    };
  });
  const args = [path.join(root, 'scripts', 'eval.ts'), '--no-build', solved.name, unsolved.name];
  const { stdout } = await execa(process.execPath, args, { env: gomi.env, extendEnv: false });
  // Each request to the fake model counts 100 tokens, and the office makes one more than OMP alone, to plan.
  expect(
    stdout
      .replace(/\d+\.\d/g, 'T')
      .split('\n')
      .slice(2),
  ).toEqual([
    '| ledger-rounding | small | pass | T | 300 | pass | T | 200 |',
    '| links-escape | small | fail | T | 200 | fail | T | 100 |',
    '| all |  | 1 of 2 | T | 500 | 1 of 2 | T | 300 |',
  ]);
  expect(JSON.stringify(model.requests)).not.toContain('hidden.test');
});
