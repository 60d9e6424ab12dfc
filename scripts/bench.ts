import type { Bench, Row } from './bench/measure.ts';
import { build } from './build/steps.ts';

const BENCHES: Record<string, () => Promise<{ bench: Bench }>> = {
  runs: () => import('./bench/runs.ts'),
  request: () => import('./bench/first-request.ts'),
  cli: () => import('./bench/cli.ts'),
  copies: () => import('./bench/copies.ts'),
  proposals: () => import('./bench/proposals.ts'),
  scene: () => import('./bench/scene.ts'),
  ide: () => import('./bench/ide.ts'),
  bridge: () => import('./bench/bridge.ts'),
  office: () => import('./bench/office.ts'),
  memory: () => import('./bench/memory.ts'),
  retrieval: () => import('./bench/retrieval.ts'),
};

// Whatever follows `retrieval` and names no bench is a repository for it.
const words = process.argv.slice(2);
const args = words.filter((word, at) => !(word in BENCHES) && words.slice(0, at).includes('retrieval'));
const only = words.filter((word) => !args.includes(word));
const unknown = only.find((name) => !(name in BENCHES));
if (unknown) throw new Error(`There is no bench "${unknown}". The benches are ${Object.keys(BENCHES).join(', ')}.`);

await build();
console.log('| work | Gomi | baseline | ratio | target | met |\n|---|---|---|---|---|---|');
for (const [name, load] of Object.entries(BENCHES)) {
  if (only.length > 0 && !only.includes(name)) continue;
  const { bench } = await load();
  for (const row of await bench(args)) console.log(`| ${cells(row).join(' | ')} |`);
}

function cells({ work, value, unit, baseline, atMost }: Row): string[] {
  const figure = (amount: number): string => `${Number(amount.toPrecision(3))} ${unit}`;
  const ratio = baseline && value / baseline.value;
  return [
    work,
    figure(value),
    baseline ? `${figure(baseline.value)} (${baseline.name})` : '',
    ratio === undefined ? '' : `${ratio.toFixed(2)}×`,
    ...(atMost === undefined
      ? ['', '']
      : [baseline ? `${atMost}×` : figure(atMost), (ratio ?? value) <= atMost ? 'yes' : 'no']),
  ];
}
