import { execa } from 'execa';
import { cloneArguments, hasCheckout, planOverlay, type Fork } from './checkout.ts';

export interface ApplyOptions {
  dryRun?: boolean;
  check?: boolean;
}

/** Clones or reuses the checkout, and applies the overlay. With either option it writes nothing. */
export async function applyToFork(
  fork: Fork,
  { dryRun, check }: ApplyOptions,
  say: (line: string) => void,
): Promise<void> {
  if (!(await hasCheckout(fork.dir))) {
    if (check) throw new Error(`There is no checkout in ${fork.dir}. Run \`npm run fork:apply\` without --check.`);
    say(`${dryRun ? 'Would run' : 'Running'} git ${cloneArguments(fork).join(' ')}`);
    if (dryRun) return say('What the overlay changes can be listed only once there is a checkout.');
    await execa('git', cloneArguments(fork));
  }
  const changes = await planOverlay(fork);
  if (changes.length === 0) return say(`${fork.dir} has the overlay.`);
  if (check) {
    const names = changes.map(({ name }) => `\n  ${name}`).join('');
    throw new Error(`These differ from the overlay. Run \`npm run fork:apply\` without --check.${names}`);
  }
  for (const change of changes) {
    if (!dryRun) await change.make();
    say(`${dryRun ? 'Would write' : 'Wrote'} ${change.name}`);
  }
}
