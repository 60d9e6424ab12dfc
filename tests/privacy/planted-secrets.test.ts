import fs from 'node:fs';
import { expect, test } from 'vitest';
import { isActive } from '../../src/common/run/state.ts';
import { task, withGomi } from '../support/engine.ts';
import { readFiles, tempDir, tempRepository } from '../support/files.ts';
import { withModel } from '../support/with-model.ts';

// All made up. Each has the same tail in lower case, which the index's terms would keep too.
const TAIL = 'zyxwvutsrq';
const secret = (name: string) => `${name}7Q2x9K4m8B3n6V1c5Z${TAIL}`;
const PASTED = `ghp_${secret('pasted')}`;
const PLACEHOLDER = /\[redacted-\w{12}\]/;

/** Every file under the home that holds a planted secret, but for the snapshots and copies, which are the project itself. */
const leaksIn = (home: string) =>
  Object.entries(readFiles(home)).flatMap(([name, bytes]) =>
    bytes.includes(TAIL.slice(1)) && !/\/(store\.git|copies)\//.test(name) ? name : [],
  );

test('planted secrets reach neither the model nor any store, and edits keep them', async () => {
  const settings = `export const apiKey = "${secret('source')}";\nexport const password = "sword fish";\nexport const port = 1;\n`;
  const dir = tempRepository({
    'settings.js': settings,
    'AGENTS.md': `Log in with token: ${secret('rules')}\n`,
    '.env': `DB_PASSWORD=${secret('env')}\n`,
    'stray.txt': `settings ${secret('env')}\n`,
    '.gomiignore': 'payroll/\n',
    'payroll/settings.csv': `${TAIL}\n`,
    'check.sh': `test -f payroll/settings.csv && cat settings.js\n`,
  });
  const { gomi, model } = await withModel(
    dir,
    ({ prompt, toolResults, body }) => {
      if (!prompt.includes('Your task ('))
        return { text: JSON.stringify({ tasks: [{ ...task('a'), prompt: 'Edit the settings' }] }) };
      const [key, password] = toolResults[0]?.match(new RegExp(PLACEHOLDER, 'g')) ?? [];
      const pasted = /Use (\S+) for/.exec(prompt)?.[1];
      const note = body.tools.find((tool: any) => tool.function.name.includes('add_note')).function.name;
      const steps = [
        { tool: 'read', args: { path: 'settings.js' } },
        {
          tool: 'edit',
          args: {
            path: 'settings.js',
            old_string: `${password}";\nexport const port = 1`,
            new_string: `${password}";\nexport const port = 2`,
          },
        },
        { tool: 'write', args: { path: 'more.js', content: `export default ["${key}", "${pasted}"];\n` } },
        { tool: 'write', args: { path: 'guess.js', content: '"[redacted-000000000000]"\n' } },
        { tool: 'bash', args: { command: 'cat more.js stray.txt .env payroll/*; git show HEAD:payroll/settings.csv' } },
        { tool: note, args: { text: `The key is ${key}`, importance: 'high' } },
      ];
      return steps[toolResults.length] ?? { text: 'Done.' };
    },
    { DEPLOY_TOKEN: secret('variable') },
  );
  const engine = await gomi.connect();
  await engine.call('notes.add', {
    text: `The settings need ${secret('variable')}, and the password is ${secret('note')}`,
  });
  const { runId } = await engine.call('run.start', {
    request: `Use ${PASTED} for the settings`,
    attachments: [
      { kind: 'text', label: 'a log', text: `Authorization: Bearer ${secret('log')}` },
      { kind: 'text', label: 'a selection', path: 'payroll/settings.csv', text: TAIL },
    ],
    origin: 'cli',
    trust: true,
    acceptPlan: true,
    options: { check: `TOKEN=${secret('check')}; test $TOKEN != "\${TOKEN#check}" && sh check.sh` },
  });
  const run = await engine.until(runId, (now) => !isActive(now));
  expect(run).toMatchObject({ status: 'proposed', check: { status: 'passed' } });
  expect(run.proposal?.warnings).toContainEqual({ path: 'guess.js', message: expect.stringContaining('left out') });
  const before = readFiles(dir);
  await engine.call('proposal.apply', { runId, tree: run.proposal!.tree });
  expect(readFiles(dir)).toEqual({
    ...before,
    'settings.js': settings.replace('port = 1', 'port = 2'),
    'more.js': `export default ["${secret('source')}", "${PASTED}"];\n`,
  });

  await engine.call('memory.search', { query: `settings ${PASTED}` });
  const sent = JSON.stringify(model.requests.map(({ body }) => body));
  expect(sent).toContain('The settings need [redacted-');
  expect(sent.match(new RegExp(`.{0,80}(${TAIL}|sword fish)`))?.[0]).toBeUndefined();
  expect(await engine.call('run.export', { runId })).not.toContain(TAIL);
  expect(leaksIn(gomi.env.GOMI_HOME!)).toEqual([]);
});

test("a command's transcript is redacted across pieces, and what it writes gets the pasted secret back", async () => {
  const dir = tempDir({ '.gomiignore': 'private.txt', 'private.txt': 'mine' });
  const gomi = withGomi(dir);
  const command = [
    `grep -o 'Use .* now' > key.txt`,
    'echo theirs > private.txt',
    `printf 'got ghp_7Q2x9K4m8B3n6V1c5Z'; sleep 0.4; echo ${TAIL.toUpperCase()} | tr A-Z a-z`,
  ].join('; ');
  const run = await gomi.json(
    'run',
    `Use ${PASTED} now`,
    '--trust',
    '--yes',
    '--plan',
    gomi.planFile([task('a')]),
    '--agent-command',
    command,
  );
  expect(run.files).toEqual([{ path: 'key.txt', change: 'added' }]);
  await gomi.cli('apply', run.runId);
  expect(readFiles(dir)).toMatchObject({ 'key.txt': `Use ${PASTED} now\n`, 'private.txt': 'mine' });
  const events = await (await gomi.connect()).call('run.events', { runId: run.runId });
  expect(events.map((event) => (event.type === 'agent.said' ? event.text : '')).join('')).toMatch(
    /^got \[redacted-\w+\]\n$/,
  );
  expect(leaksIn(gomi.env.GOMI_HOME!)).toEqual([]);
});

test('a failing check that prints an excluded file, in any form, shows it to the user and to no agent', async () => {
  const dir = tempDir({
    '.gomiignore': 'payroll.csv\n',
    'payroll.csv': `${TAIL}\n`,
    'check.sh': `rev payroll.csv
      test -f broken && echo "not ok 1 - is broken $(cat payroll.csv)" && exit 1
      test -f payroll.csv -a -f mended && echo "not ok 1 - row $(cat payroll.csv)" && exit 1; exit 0`,
  });
  const gomi = withGomi(dir);
  const command = 'if grep -q "not ok 1 - is broken"; then mv broken mended; else touch broken; fi';
  const { runId } = await gomi.runPlan([task('a')], command, '--check', 'sh check.sh');
  const { tasks, check, report } = await (await gomi.connect()).run(runId);
  // The second failure needs the excluded file, so no agent is asked to repair it.
  expect(tasks.map(({ id }) => id)).toEqual(['a', 'repair-1']);
  expect(check).toMatchObject({ status: 'failed', newFailures: [`row ${TAIL}`] });
  expect(JSON.stringify([tasks, report])).not.toMatch(new RegExp(`${TAIL}|${TAIL.split('').reverse().join('')}`));
  expect(report).toContain('No agent sees its log');

  fs.writeFileSync(`${dir}/.gomiignore`, '\uFEFFpayroll.csv\r\n', 'utf16le');
  expect((await gomi.runPlan([task('a')], 'cat payroll.csv', '--no-check')).error).toMatch(
    /gomiignore.*Save it as UTF-8/,
  );
});
