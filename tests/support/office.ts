import type { Frame } from 'playwright-core';
import type { Ide } from './ide.ts';

/** The steps of a run, as a user takes them in one of the office's pages. */
function officeIn(ide: Ide, frame: Frame) {
  const button = (name: string | RegExp) => frame.getByRole('button', { name, exact: true });
  const region = (name: string) => frame.getByRole('region', { name, exact: true });
  const proposal = region('Proposal');
  // A decision closes the diff, which may bring the office tab back, and the proposal with it.
  const decided = (status: string) => ide.webview(`.section-proposal .pill:text-is("${status}")`);
  return {
    frame,
    button,
    region,
    proposal,
    request: frame.getByRole('textbox', { name: 'Request', exact: true }),
    async send(request: string) {
      await this.request.fill(request);
      await button('Send to CEO').click();
    },
    /** Answers the question about the project's check with the detected command, or with another. */
    async confirmCheck(command?: string) {
      if (command) await frame.getByRole('textbox', { name: 'Check command' }).fill(command);
      await button('Use this check').click();
    },
    acceptPlan: () => button('Accept plan').click(),
    /** Opens the native diff, once there is a proposal. The diff covers the office tab, so decide from the pane. */
    async review() {
      await button('Review diff').click();
      await frame.page().locator('.multiDiffEditor').waitFor();
    },
    async approve() {
      await button('Approve').click();
      await decided('Applied');
    },
    async reject() {
      await button('Reject').click();
      await decided('Rejected');
    },
  };
}

export type Office = ReturnType<typeof officeIn>;

/** Opens the Activity Bar pane. While the office tab is on screen, that has the composer, plan and proposal. */
export async function openPane(ide: Ide) {
  const icon = ide.page.locator('.activitybar').getByRole('tab', { name: /^Gomi/ });
  if ((await icon.getAttribute('aria-expanded')) !== 'true') await icon.click();
  return findPane(ide);
}

export const findPane = async (ide: Ide) => officeIn(ide, await ide.webview('.pane .dock'));
export const findTab = async (ide: Ide) => officeIn(ide, await ide.webview('.tab .dock'));

export async function openTab(ide: Ide) {
  await ide.command('Gomi: Open the Office');
  return findTab(ide);
}

/** Drags the side bar's edge until it is this wide. */
export async function setSideBarWidth({ page }: Ide, width: number) {
  const box = (await page.locator('.part.sidebar').boundingBox())!;
  await page.mouse.move(box.x + box.width, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(box.x + width, box.y + 20, { steps: 2 });
  await page.mouse.up();
}
