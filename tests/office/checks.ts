import axe from 'axe-core';
import type { Locator } from 'playwright-core';
import { expect } from 'vitest';
import type { Office } from '../support/office.ts';

export const textOf = (locator: Locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n'));

export const hasFocus = (locator: Locator) =>
  locator.evaluate((element) => element === element.ownerDocument.activeElement && element.ownerDocument.hasFocus());

export async function expectAccessible(...offices: Office[]) {
  for (const { frame } of offices) {
    if (await frame.evaluate('!window.axe')) await frame.evaluate(axe.source);
    const { violations } = await frame.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ['violations'] })`);
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect.soft(found).toEqual([]);
  }
}

/** Presses Tab until the focus is on the element, and then Enter. */
export async function pressByKeyboard(locator: Locator, key = 'Tab') {
  const { keyboard } = locator.page();
  await locator.waitFor();
  for (let presses = 0; !(await hasFocus(locator)); presses++) {
    if (presses === 80) throw new Error(`${key} does not reach ${String(locator)}.`);
    await keyboard.press(key);
  }
  await keyboard.press('Enter');
}
