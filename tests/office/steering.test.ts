// Directing real agents from the office: OMP on a fake model, and shell commands. The tests follow each other.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { dist } from '../../scripts/repository.ts';
import { connectEngine } from '../../src/client/connect.ts';
import { REVIEW_TASK } from '../../src/common/run/plan.ts';
import { byTask, task } from '../support/engine.ts';
import { startFakeModel, type ModelRequest, type Reply } from '../support/fake-model.ts';
import { writeFiles } from '../support/files.ts';
import { isolatedEnv, startIde, type Ide } from '../support/ide.ts';
import { findPane, openPane, openTab, type Office } from '../support/office.ts';
import { expectAccessible, hasFocus, textOf } from './checks.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const UNSAFE = [
  '**Bold** <img src=x onerror="window.ran=1"> <b>raw</b>',
  '![chart](https://example.invalid/chart.png) [run](command:workbench.action.closeWindow)',
  '[docs](https://example.invalid/docs)',
].join('\n\n');

const json = (value: unknown) => ({ text: JSON.stringify(value) });
const planning = Promise.withResolvers<void>();

async function respond({ prompt, toolResults, body }: ModelRequest): Promise<Reply> {
  if (prompt.includes('Plan the work for these roles')) {
    if (prompt.includes('Refuse it')) return { status: 401, error: 'The key is wrong.' };
    if (prompt.includes('Explain it')) return json({ answer: UNSAFE });
    await planning.promise;
    const tasks = [task('greet'), task('spare', 'qa', 'greet')];
    const summary = prompt.includes('Their reason: Shorter') ? 'A shorter way.' : 'A long way.';
    return json({ summary, criteria: ['It greets'], tasks });
  }
  const ask = body.tools.find((tool) => tool.function.name.includes('ask_user')).function.name;
  const steps: Reply[] = [
    { tool: ask, args: { question: 'Which **word** should it use?', options: ['Hello', 'Howdy'] } },
    { tool: 'write', args: { path: 'greeting.txt', content: `${toolResults[0]}\n` } },
    { tool: 'bash', args: { command: 'sleep 300' } },
  ];
  const told = /The user says: (.+)/.exec(prompt)?.[1];
  return told ? { text: `Heard: ${told}` } : (steps[toolResults.length] ?? { text: 'Slept.' });
}

const scratch = isolatedEnv();
const dir = path.join(scratch.env.HOME, 'project');
let model: Awaited<ReturnType<typeof startFakeModel>>;
let ide: Ide;
let office: Office;

beforeAll(async () => {
  writeFiles(dir, { 'src/greeter.txt': 'first line\nsecond line\n', 'broken.json': '{ "a" 1 }\n' });
  model = await startFakeModel(respond);
  ide = await startIde(dir, { env: model.env });
  office = await openPane(ide);
});
afterAll(async () => {
  await ide?.stop();
  model?.close();
  await scratch.dispose();
});

const attachments = () => office.frame.getByRole('list', { name: 'Attachments' });
const taskRow = (title: string) =>
  office.frame.locator('.task', { has: office.frame.locator('.task-title', { hasText: title }) });
const stateOf = (title: string) => expect.poll(() => taskRow(title).getAttribute('data-state'));

async function inTask(title: string, action: string) {
  const row = taskRow(title).getByRole('button').first();
  if ((await row.getAttribute('aria-expanded')) !== 'true') await row.click();
  await taskRow(title).getByRole('button', { name: action, exact: true }).click();
}

async function startCommands(request: string, tasks: unknown[], lines: Record<string, string>, criteria?: string[]) {
  const engine = await connectEngine({ install: dist, dir, env: ide.env });
  const options = { route: { name: 'command' as const, command: byTask(lines) } };
  await engine.call('run.start', {
    request,
    origin: 'cli',
    trust: true,
    acceptPlan: true,
    plan: JSON.stringify({ tasks, criteria }),
    options,
  });
  engine.close();
}

test('a request carries a selection, a problem, a failed command, a file and an image', async () => {
  const { page } = ide;
  await ide.openFile('src/greeter.txt');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Shift+End');
  await ide.command('Send to Gomi');
  await textOf(attachments()).toContain('src/greeter.txt:2');

  await ide.openFile('broken.json');
  await page.locator('.squiggly-error').first().waitFor();
  await office.button('Attach a problem').click();
  await textOf(attachments()).toContain('broken.json:1 Colon expected');

  await ide.command('Terminal: Create New Terminal');
  await page.locator('.terminal-command-decoration').first().waitFor();
  await page.keyboard.type('ls no-such-file\n');
  await page.getByRole('button', { name: 'Send the Failed Command to Gomi' }).click();
  await textOf(attachments()).toContain('Failed: ls no-such-file');
  await expect.poll(() => hasFocus(office.request)).toBe(true);

  await page.keyboard.type('Greet in @greeter');
  await office.frame.getByRole('option', { name: 'src/greeter.txt' }).waitFor();
  await expectAccessible(office);
  await page.keyboard.press('Enter');
  await expect.poll(() => office.request.inputValue()).toBe('Greet in @src/greeter.txt ');
  await office.request.evaluate((box, base64) => {
    const { DataTransfer, File, ClipboardEvent } = box.ownerDocument.defaultView;
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    clipboardData.items.add(new File([bytes], 'sketch.png', { type: 'image/png' }));
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, PIXEL);
  await textOf(attachments()).toContain('sketch.png');
  await page.keyboard.press('Enter');

  await expect.poll(() => model.requests.length).toBe(1);
  const [{ prompt, body }] = model.requests as [ModelRequest];
  for (const part of ['second line', 'Colon expected', 'No such file or directory', 'points to src/greeter.txt'])
    expect(prompt).toContain(part);
  expect(JSON.stringify(body)).toContain('data:image/');
  await attachments().waitFor({ state: 'detached' });
  await page.keyboard.press('ArrowUp');
  expect(await office.request.inputValue()).toBe('Greet in @src/greeter.txt');
  await page.keyboard.press('ArrowDown');
  await expectAccessible(office);
});

test('a hidden office notifies and shows a badge, and leaves the focus where it is', async () => {
  const { page } = ide;
  await ide.command('View: Toggle Primary Side Bar Visibility');
  await ide.openFile('src/greeter.txt');
  planning.resolve();
  const toast = page.locator('.notification-toast', { hasText: 'The plan for request 1 is ready.' });
  await toast.waitFor();
  await textOf(page.locator('.activitybar').getByRole('tab', { name: /^Gomi/ })).toBe('1');
  const badge = page.locator('.activitybar').getByRole('tab', { name: /^Gomi/ }).locator('.badge-content');
  const amber = 'rgb(255, 185, 56)';
  expect(await badge.evaluate((element) => getComputedStyle(element).backgroundColor)).toBe(amber);
  expect(await page.locator('.editor-instance .monaco-editor.focused').count()).toBe(1);
  await toast.getByRole('button', { name: 'Show' }).click();
  await expect.poll(() => hasFocus(office.region('Plan'))).toBe(true);
});

test('a plan can be turned down, and its tasks added, removed, edited and reassigned', async () => {
  await ide.command('View: Toggle Panel Visibility');
  office = await openTab(ide);
  const { frame } = office;
  await office.button('Another plan').click();
  await frame.getByLabel('What should be different?').fill('Shorter');
  await office.button('Ask the CEO').click();
  await textOf(office.region('Plan')).toContain('A shorter way.');

  await office.button('Add task').click();
  await office.acceptPlan();
  await textOf(frame.getByRole('alert')).toContain('A task has no title');
  await office.button('Remove task').click();
  await inTask('Task spare', 'Remove task');
  await taskRow('Task greet').getByRole('button').click();
  await frame.getByLabel('Title').fill('Write the greeting');
  await frame.getByLabel('Department').selectOption('Frontend');
  await frame.getByRole('textbox', { name: 'Instructions' }).fill('Keep it friendly.');
  await office.button('Edit criteria').click();
  await frame.getByRole('textbox', { name: 'Done when' }).fill('It greets warmly\n');
  await expectAccessible(office);
  await office.acceptPlan();
  await stateOf('Write the greeting').toBe('needs-you');
  await textOf(frame.getByRole('list', { name: 'Tasks' })).toMatch(/^1\s+Write the greeting\s+Frontend\s+Needs you$/);
  expect(model.requests.at(-1)?.prompt).toMatch(/It greets warmly[^]*Keep it friendly\./);
});

test('an agent is answered, watched and messaged at its desk', async () => {
  const pane = await findPane(ide);
  await textOf(pane.region('Needs you')).toMatch(/Frontend asks[^]*Which word should it use\?/);
  await expectAccessible(pane, office);
  await pane.button('Howdy').click();
  await office.button(/^Frontend\. Running a command/).click();
  await textOf(office.region('Transcript')).toContain('sleep 300');
  await textOf(office.region('Changes so far')).toContain('greeting.txt');
  await expectAccessible(office);
  await office.frame.getByLabel('Message this agent').last().fill('That will do');
  await ide.page.keyboard.press('Enter');
  await textOf(office.region('Transcript')).toContain('Heard: That will do');
  await office.button('Back').click();
  await textOf(office.proposal).toMatch(/Heard: That will do[^]*greeting\.txt[^]*Tokens\s+\d/);
  await textOf(office.region('Plan')).toContain('It greets warmly');
  await office.proposal.getByRole('button', { name: /greeting\.txt/ }).click();
  await textOf(office.frame.getByLabel('Diff of greeting.txt')).toContain('+Howdy');
  await expectAccessible(office);
});

test('the conversation goes on after a rejection, and an agent’s Markdown cannot act', async () => {
  await office.reject();
  expect(fs.existsSync(path.join(dir, 'greeting.txt'))).toBe(false);
  await office.send('Explain it');
  const answer = office.region('Answer');
  await answer.locator('.markdown strong').waitFor();
  expect(model.requests.at(-1)?.prompt).toMatch(/Earlier in this conversation[^]*Greet in/);
  await textOf(office.region('Conversation')).toMatch(/Request 1 · Rejected[^]*Explain it/);
  await textOf(answer).toContain('<b>raw</b>');
  expect(await answer.locator('img, b').count()).toBe(0);
  expect(await answer.getByRole('link').allInnerTexts()).toEqual(['docs']);
  expect(ide.requests.filter((url) => url.includes('example.invalid'))).toEqual([]);
  await expectAccessible(office);
});

test('a failed run names the cause, and gives the request back', async () => {
  await office.send('Refuse it');
  await textOf(office.region('Failure')).toMatch(/401|key/);
  await office.button('Edit and send again').click();
  await expect.poll(() => office.request.inputValue()).toBe('Refuse it');
  await office.request.clear();
});

test('tasks are stopped, retried and skipped, and a run is paused', async () => {
  const tasks = [task('slow'), task('next', 'qa', 'slow')];
  await startCommands('Take your time', tasks, { slow: 'sleep 300', next: 'touch next.txt' });
  await stateOf('Task slow').toBe('working');
  await inTask('Task slow', 'Stop');
  await stateOf('Task slow').toBe('failed');
  await stateOf('Task next').toBe('blocked');
  await expectAccessible(office);
  await inTask('Task slow', 'Retry');
  await stateOf('Task slow').toBe('working');
  await office.button('Pause').click();
  await inTask('Task slow', 'Skip');
  await stateOf('Task slow').toBe('skipped');
  await stateOf('Task next').toBe('queued');
  await office.button('Resume').click();
  await textOf(office.proposal).toMatch(/Awaiting approval[^]*next\.txt/);
});

test('a second run does not push the first aside, and can be cancelled', async () => {
  const pane = await findPane(ide);
  await startCommands('Meanwhile', [task('other', 'devops')], { other: 'sleep 300' });
  await textOf(pane.region('Roster')).toContain('Request 5: Task other');
  await textOf(office.frame.locator('h1')).toBe('Take your time');
  await expectAccessible(office);
  await office.frame.getByRole('group', { name: 'Other open runs' }).getByRole('button').click();
  await office.button('Cancel run').click();
  await textOf(office.frame.locator('.run-heading')).toContain('Cancelled');
});

test('a criterion that QA finds unmet is on the card, not only in the folded report', async () => {
  const verdicts = [{ criterion: 1, met: false, reason: 'no wings' }];
  const lines = { one: 'touch one', two: 'touch two', [REVIEW_TASK]: `echo '${JSON.stringify({ verdicts })}'` };
  await startCommands('Make pigs fly', [task('one'), task('two', 'frontend')], lines, ['Pigs fly']);
  await textOf(office.proposal).toMatch(/QA finds these not met\s+Pigs fly: no wings/);
});

test('a hire gets a desk and a sleeper goes dark, and both outlast the engine', async () => {
  const pane = await findPane(ide);
  await pane.button('Hire').click();
  await pane.frame.getByRole('group', { name: 'Hire into a department' }).getByRole('button', { name: 'QA' }).click();
  await office.button(/^QA 2\. Available/).waitFor();
  await office.button(/^Designer\./).click();
  const routes = office.frame.getByRole('combobox', { name: /^Route/ }).locator('option');
  await expect.poll(() => routes.allTextContents()).toContain('Ollama (not set up)');
  await office.button('Sleep').click();
  await office.button(/^Designer\. Asleep/).waitFor();
  await expectAccessible(pane, office);

  // The engine is this test's own: its IDE started it.
  const engine = await connectEngine({ install: dist, dir, env: ide.env });
  const lost = office.frame.getByRole('alert').getByText('The engine stopped').waitFor();
  process.kill(engine.info.pid, 'SIGKILL');
  await lost;
  await office.frame.getByRole('alert').waitFor({ state: 'detached' });
  await textOf(pane.region('Roster')).toContain('8 of 9 awake');
  await office.button('Wake').click();
  await office.button(/^QA 2\./).click();
  await office.button('Offboard').click();
  await textOf(pane.region('Roster')).toContain('8 of 8 awake');
});

test('the staffing demo really hires and sleeps, and leaves the staff as it was', async () => {
  const pane = await findPane(ide);
  const seen = ['9 of 9 awake', '8 of 9 awake'].map((text) => pane.frame.getByText(text).waitFor());
  await pane.button('Staffing demo').click();
  await Promise.all(seen);
  await textOf(pane.region('Roster')).toContain('8 of 8 awake');
});
