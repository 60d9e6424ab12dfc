// Pass rate, time and tokens of the office beside one OMP alone, on requests with hidden tests. See docs/eval.md.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { endpointOf } from '../src/models/model-endpoint.ts';
import { defaultRouteName, resolveRoute } from '../src/settings/resolve-route.ts';
import { readUserSettings } from '../src/settings/user-settings.ts';
import { build } from './build/steps.ts';
import { attempt, type Attempt, type Contender } from './eval/attempt.ts';
import { readCases } from './eval/cases.ts';
import { office, ompAlone } from './eval/contenders.ts';
import { root } from './repository.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    route: { type: 'string' },
    /** The route whose endpoint and model OMP alone gets, where `--route` is another program. */
    baseline: { type: 'string' },
    cases: { type: 'string', default: path.join(root, 'eval', 'cases') },
    'no-build': { type: 'boolean' },
  },
});

const settings = readUserSettings(process.env);
const route = resolveRoute(values.route ?? defaultRouteName(settings, process.env), settings, process.env);
if (route.runner === 'demo') throw new Error('The demo follows a script. Connect a model, or pass --route NAME.');
const baseline = values.baseline === undefined ? route : resolveRoute(values.baseline, settings, process.env);
const cases = await readCases(values.cases, positionals);
if (!values['no-build']) await build();

const contenders = new Map<string, Contender>([['office', office(route.name)]]);
if (baseline.endpoint) {
  const endpoint = endpointOf(baseline, settings, process.env);
  // OMP reaches Ollama through its OpenAI-compatible API.
  contenders.set(
    'OMP alone',
    ompAlone({ ...endpoint, baseUrl: endpoint.baseUrl + (baseline.api === 'ollama' ? '/v1' : '') }),
  );
} else {
  console.error(`${baseline.name} has no endpoint for OMP alone. Name a route with the same model in --baseline.`);
}

const printRow = (cells: readonly string[]): void => console.log(`| ${cells.join(' | ')} |`);
const cost = (attempts: readonly Attempt[]): string[] => [
  attempts.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(1),
  attempts.every(({ tokens }) => tokens !== undefined)
    ? String(attempts.reduce((sum, { tokens = 0 }) => sum + tokens, 0))
    : 'unknown',
];

const heading = ['case', 'size', ...[...contenders.keys()].flatMap((name) => [name, 'seconds', 'tokens'])];
printRow(heading);
printRow(heading.map(() => '---'));
const results = [...contenders].map(([name, contender]) => ({ name, contender, attempts: [] as Attempt[] }));
for (const one of cases) {
  const cells = [one.name, one.size];
  for (const { name, contender, attempts } of results) {
    const result = await attempt(one, contender);
    attempts.push(result);
    if (result.error) console.error(`${one.name}, ${name}: ${result.error}`);
    cells.push(result.passed ? 'pass' : 'fail', ...cost([result]));
  }
  printRow(cells);
}
const rate = (attempts: readonly Attempt[]): string =>
  `${attempts.filter(({ passed }) => passed).length} of ${attempts.length}`;
printRow(['all', '', ...results.flatMap(({ attempts }) => [rate(attempts), ...cost(attempts)])]);
