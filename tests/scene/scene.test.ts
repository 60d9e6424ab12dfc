import axe from 'axe-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startSceneBrowser, type SceneBrowser, type ScenePage } from './browser.ts';
import { asks, finished, notes, planned, staffOf, started, task, uses, withSleeper } from './story.ts';

let browser: SceneBrowser;
let scene: ScenePage;

beforeAll(async () => {
  browser = await startSceneBrowser();
});
afterAll(() => browser.stop());
afterEach(async () => {
  expect(scene.errors).toEqual([]);
  await scene.page.close();
});

const AT_WORK = [...planned(task('api', 'backend'), task('tests', 'qa', 'api')), started('api', 'backend')];
const HAND_OFF = [finished('api'), started('tests', 'qa'), uses('tests', 'typing')];

/** Opens the office in mid-run, on a clock that only `framesIn` moves. */
async function open(options = {}) {
  scene = await browser.open({ viewport: { width: 700, height: 540 }, ...options }, (page) =>
    page.clock.install({ time: 0 }),
  );
  await scene.call('play', AT_WORK);
  await scene.page.clock.pauseAt(600_000);
  await framesIn(200);
  return scene;
}

async function framesIn(milliseconds: number) {
  const before = await scene.frames();
  await scene.page.clock.runFor(milliseconds);
  return (await scene.frames()) - before;
}

const button = (name: string | RegExp) => scene.page.getByRole('button', { name });
const bubbles = () => scene.page.locator('.scene-bubble').allTextContents();
const selected = () => scene.page.evaluate('office.selected.splice(0)');
const picture = () => scene.page.locator('canvas').evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

test('everything opens by mouse and by keyboard, and nothing takes the focus by itself', async () => {
  const { page, call } = await open();
  await call('set', { staff: staffOf(10) });
  await call('play', [asks('api'), notes('qa', '<img src=x>', 'high')]);
  expect(await page.evaluate('document.activeElement.tagName')).toBe('BODY');
  await expect.poll(bubbles).toEqual(['!Needs you', 'QA<img src=x>']);

  const names = [
    'Memory board. 1 note',
    'Status wall. 0 done, 0 working, 1 need you',
    'Gomi Guide',
    "CEO's desk",
    'backend 2. Available',
  ];
  for (const name of names) await button(name).click();
  await page.getByText('Needs you').click();
  expect(await selected()).toEqual([
    ...['board', 'wall', 'guide', 'proposal'].map((kind) => ({ kind })),
    ...['backend-2', 'backend'].map((memberId) => ({ kind: 'member', memberId })),
  ]);

  await button("CEO's desk").focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await selected()).toEqual([{ kind: 'member', memberId: 'ceo' }]);

  await page.clock.resume();
  await page.evaluate(axe.source);
  expect(await page.evaluate("axe.run('.scene').then((result) => result.violations)")).toEqual([]);
});

test('pans, zooms and fits, and a drag is no click', async () => {
  const { page } = await open({ deviceScaleFactor: 2 });
  expect(await page.locator('canvas').getAttribute('width')).toBe('1400');
  const where = async () => (await button('Gomi Guide').boundingBox())!;
  const [start, fitted] = [await where(), await picture()];
  const looksFitted = () => framesIn(300).then(async () => (await picture()) === fitted);

  await page.mouse.move(start.x + 10, start.y + 10);
  await page.mouse.down();
  await page.mouse.move(start.x + 110, start.y + 60, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await where()).x - start.x)).toBe(100);
  expect(await selected()).toEqual([]);

  await page.keyboard.press('ArrowRight');
  await expect.poll(async () => Math.round((await where()).x - start.x)).toBe(40);
  await page.keyboard.press('+');
  await expect.poll(() => page.getByRole('status').textContent()).toBe('125%');
  await page.mouse.wheel(0, -100);
  await expect.poll(async () => (await where()).width / start.width).toBeGreaterThan(1.3);
  await expect.poll(looksFitted).toBe(false);

  await button('DevOps').focus();
  await expect.poll(async () => (await button('DevOps').boundingBox())!.y).toBeLessThan(300);

  await button('Fit the office').click();
  await expect.poll(where).toEqual(start);
  await expect.poll(looksFitted).toBe(true);
});

test('acts out a hand-off, then draws nothing more until the next event', async () => {
  const { page, call } = await open();
  await call('play', HAND_OFF);
  await expect.poll(bubbles).toEqual(['Backend → QABuild the tests']);
  expect(await framesIn(500)).toBeGreaterThan(20);
  await page.clock.fastForward(9000);
  await framesIn(500);
  const callbacks = await page.evaluate('office.callbacks');
  expect(await framesIn(60_000)).toBe(0);
  expect(await page.evaluate('office.callbacks')).toBe(callbacks);
  await expect.poll(bubbles).toEqual([]);

  await call('play', [uses('tests', 'running')]);
  expect(await framesIn(100)).toBeGreaterThan(0);
});

test('a member walks to the board with a quiet note, and can be clicked there', async () => {
  const { page, call } = await open();
  const { x, y, height } = (await button('Gomi Guide').boundingBox())!;
  const clickByTheBoard = () => page.mouse.click(x + 2, y - height * 1.5);
  await clickByTheBoard();
  expect(await selected()).toEqual([]);
  await call('play', [notes('qa', 'For the record', 'low')]);
  await framesIn(3900);
  await clickByTheBoard();
  expect(await selected()).toEqual([{ kind: 'member', memberId: 'qa' }]);
  expect(await bubbles()).toEqual([]);
});

test('draws nothing while hidden, and snaps when shown again or rewound', async () => {
  const { page, call } = await open();
  await call('set', { visible: false });
  await call('play', HAND_OFF);
  expect(await framesIn(2000)).toBe(0);
  await call('set', { visible: true });
  expect(await framesIn(100)).toBeGreaterThan(0);
  await expect.poll(bubbles).toEqual([]);

  await call('play', [notes('qa', 'Found it', 'high')]);
  await expect.poll(bubbles).toEqual(['QAFound it']);
  await call('rewind', 4);
  await expect.poll(bubbles).toEqual([]);
  expect(await button('Backend. Thinking: Build the api').count()).toBe(1);

  await call('unmount');
  expect(await framesIn(2000)).toBe(0);
  expect(await page.locator('canvas').count()).toBe(0);
});

test('with reduced motion, a change is one still frame', async () => {
  const { call } = await open({ reducedMotion: 'reduce' });
  await call('play', HAND_OFF);
  expect(await framesIn(4000)).toBe(1);
  await expect.poll(bubbles).toHaveLength(1);
  expect(await framesIn(20_000)).toBe(1);
});

test('the compact scene fits 240 pixels, and a sleeping head darkens it', async () => {
  const { page, call } = await open({ viewport: { width: 240, height: 180 } });
  await call('set', { compact: true });
  const brightness = async () => {
    await framesIn(100);
    const { x, y } = (await button('DevOps').boundingBox())!;
    return page.evaluate<number>(
      `document.querySelector('canvas').getContext('2d').getImageData(${x}, ${y + 25}, 1, 1).data[1]`,
    );
  };
  const awake = await brightness();
  await call('set', { staff: withSleeper('devops') });
  expect(await brightness()).toBeLessThan(awake * 0.8);
  expect(await button('Zoom').count()).toBe(0);
  await button('DevOps. Asleep').click();
  expect(await selected()).toEqual([{ kind: 'member', memberId: 'devops' }]);
});
