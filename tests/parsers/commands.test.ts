// The readers of shell lines, tool calls, addresses and variables.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { needsApprovalEachTime } from '../../src/bridge/omp-plugin/protected.ts';
import { onlyWritesFiles } from '../../src/bridge/omp-plugin/tool-kinds.ts';
import { inUntrustedFolder } from '../../src/bridge/omp-plugin/untrusted-folder.ts';
import guard from '../../src/engine/agents/omp/omp-guard.ts';
import { checkWarnings } from '../../src/engine/checks/check-warnings.ts';
import { detectCheck } from '../../src/engine/checks/detect-check.ts';
import { shellWord } from '../../src/engine/checks/project-files.ts';
import { chooseServer } from '../../src/engine/memory/embeddings.ts';
import { outerProxyFor } from '../../src/engine/sandbox/network/outer-proxy.ts';
import { modelEndpoint } from '../../src/models/model-endpoint.ts';
import { readUserSettings } from '../../src/settings/user-settings.ts';
import { createGate } from '../../src/workbench/gate.ts';
import { changesBetween, reading } from '../checks/trees.ts';
import { tempDir } from '../support/files.ts';
import { holds, oneOf, textOf } from '../support/property.ts';

test('a quoted word reaches the shell as it is', async () => {
  const words = await fc.sample(textOf('a', ' ', "'", '"', '$a', '`', '\\', '\n', '*', '~', ';'), {
    seed: 9,
    numRuns: 200,
  });
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test('a change to a script that the check reaches is a warning, however the scripts call each other', async () => {
  const call = oneOf(
    'npm run %',
    'x && yarn %',
    '(pnpm "%")',
    "sh -c 'npm run %'",
    'run-s a %;',
    'sh -c "x;npm run %;y"',
  );
  await holds(
    fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 4 }), async (calls) => {
      const chain = Object.fromEntries(calls.map((line, at) => [`s:${at}`, line.replace('%', `s:${at + 1}`)]));
      const tree = (last: string) => ({
        'package.json': JSON.stringify({ scripts: { ...chain, [`s:${calls.length}`]: last } }),
      });
      const [before, after] = [tree('npm run s:0'), tree('true')];
      const input = { files: changesBetween(before, after), readBefore: reading(before), readAfter: reading(after) };
      expect(await checkWarnings({ ...input, command: 'npm run s:0' })).toHaveLength(1);
    }),
  );
});

test("a Makefile's test target is found among its other lines, and a variable is none", async () => {
  const other = fc.array(
    oneOf('all: test', '\ttest: x', '.PHONY: test', '# test:', 'test := 1', 'test ::= 1', 'unit-test:'),
  );
  await holds(
    fc.asyncProperty(
      other,
      oneOf('', 'test:', 'test : a', 'test:: a', 'check test: a'),
      oneOf('\n', '\r\n'),
      async (lines, rule, end) => {
        const tree = { Makefile: [...lines, rule].join(end) };
        expect(await detectCheck(reading(tree), ['Makefile'])).toBe(rule ? 'make test' : undefined);
      },
    ),
  );
});

test('no quoting or wrapper hides a decision on a proposal from the question', async () => {
  const quoted = (word: string) =>
    fc
      .tuple(fc.nat(word.length - 1), oneOf('', "''", '""', '\\', '\\\n'))
      .map(([at, mark]) => word.slice(0, at) + mark + word.slice(at));
  const line = oneOf('%', 'ls && %', 'env A=1 %', 'sh -c "%"', '(%)', './bin/%', 'x|%');
  await holds(
    fc.property(line, quoted('gomi'), quoted('apply'), (around, program, verb) => {
      expect(needsApprovalEachTime(around.replace('%', `${program} ${verb} 1`))).toBe(true);
      expect(needsApprovalEachTime(around.replace('%', `${program} runs`))).toBe(false);
    }),
  );
});

test("each file of OMP's patch is anchored in the project, and one that it deletes is asked about", async () => {
  const header = oneOf('[%#00FF]', '*** Update File: %', '*** Add File: %');
  const section = fc.tuple(header, oneOf('a.ts', 'b c/d.ts', '../e', 'f#1', '[id].tsx', '[slug]/page.tsx'));
  await holds(
    fc.property(fc.array(section), oneOf('', '\nREM', '\n*** Delete File: /x'), (sections, removal) => {
      const patch = (place: (file: string) => string) =>
        sections.map(([form, file]) => `${form.replace('%', place(file))}\n+[a]`).join('\n') + removal;
      const anchored = inUntrustedFolder('/p/q', 'edit', { input: patch(String) });
      expect(anchored.input).toBe(patch((file) => path.resolve('/p/q', file)));
      expect(onlyWritesFiles('edit', anchored)).toBe(!removal);
    }),
  );
});

test("without a sandbox, no path that leaves the copy passes the worker's guard", async () => {
  const copy = fs.realpathSync(tempDir({ 'src/a': '' }));
  fs.symlinkSync(tempDir(), path.join(copy, 'link'));
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(copy);
  onTestFinished(() => cwd.mockRestore());
  let hook;
  guard({ on: (_, handler) => (hook = handler) });
  const isBlocked = (target: string) => hook({ toolName: 'read', input: { path: target } }) !== undefined;
  const form = oneOf('%', '%:1-5', 'src/a;%', '{src/a,%}', '"%"', 'src/a %');
  await holds(
    fc.property(
      form,
      oneOf('', './', `${copy}/`),
      oneOf('link/x', '../x', 'src/../../x', '.git/config'),
      (around, start, out) => {
        expect([out, 'src/new'].map((end) => isBlocked(around.replace('%', start + end)))).toEqual([true, false]);
      },
    ),
  );
});

test('NO_PROXY exempts a host by its name, domain, port or range, and no other host', async () => {
  const cases = oneOf(
    ['api.example.com', 'example.com'],
    ['api.example.com', '*.Example.com'],
    ['example.com', '.example.com'],
    ['example.com', 'example.com:443'],
    ['10.1.2.3', '10.0.0.0/8'],
    ['[fd00::1]', 'fd00::/8'],
    ['[fd00::1]', 'fd00::1'],
    ['[fd00::1]', '[fd00::1]'],
  );
  const others = fc.array(oneOf('', 'ample.com', 'example.com:80', '11.0.0.0/8', '10.0.0.0/99', '::1'));
  await holds(
    fc.property(cases, others, oneOf(',', ', ', ' '), ([host, entry], rest, comma) => {
      const proxy = (list: string[]) =>
        outerProxyFor({ https_proxy: 'proxy:1', NO_PROXY: list.join(comma) }, { host: host!, port: 443 }, 'https')
          ?.host;
      expect([proxy(rest), proxy([...rest, entry!])]).toEqual(['proxy:1', undefined]);
    }),
  );
});

test("an endpoint may be given as its API's base or as a request's whole URL", async () => {
  const GOMI_HOME = tempDir();
  const settings = readUserSettings({ GOMI_HOME });
  await holds(
    fc.property(
      oneOf('/v1', '/a/b'),
      fc.boolean(),
      oneOf('', '/'),
      oneOf('', '?api-version=1'),
      (base, isWhole, slash, query) => {
        const url = (end: string) => `https://models.invalid${base}${isWhole ? end : ''}${slash}${query}`;
        const chat = { GOMI_CLOUD_LLM_ENDPOINT: url('/chat/completions'), GOMI_CLOUD_LLM_MODEL: 'm' };
        expect(modelEndpoint({ GOMI_HOME, ...chat })).toMatchObject({
          baseUrl: `https://models.invalid${base}`,
          query,
        });
        const env = { GOMI_HOME, GOMI_EMBEDDINGS_ENABLED: '1', GOMI_EMBEDDINGS_MODEL: 'm' };
        expect(chooseServer({ ...env, GOMI_EMBEDDINGS_ENDPOINT: url('/embeddings') }, settings)?.url).toBe(
          `https://models.invalid${base}/embeddings${query}`,
        );
      },
    ),
    30,
  );
});

test("the workbench's cookie counts among any others, and under no other name", async () => {
  const gate = createGate('gomi.localhost', 80);
  const { token } = gate;
  const others = fc.array(
    oneOf('a=b', '', 'gomi-80=x', `gomi-801=${token}`, `xgomi-80=${token}`, `a=gomi-80=${token}`),
  );
  await holds(
    fc.property(others, others, oneOf(';', '; '), (before, after, between) => {
      const judge = (...own: string[]) => {
        const headers = { host: 'gomi.localhost', cookie: [...before, ...own, ...after].join(between) };
        return gate.judge({ url: '/', headers } as any).kind;
      };
      expect([judge(), judge(`gomi-80=${token}`)]).toEqual(['refuse', 'allow']);
    }),
  );
});
