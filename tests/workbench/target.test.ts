import path from 'node:path';
import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ERRAND_FRAGMENT } from '../../src/common/protocol/window-protocol.ts';
import { projectOf, resolveTarget, windowUrl } from '../../src/workbench/target.ts';
import { tempDir, writeFiles } from '../support/files.ts';

test('reads a folder, a position, a workspace file and a link', () => {
  const dir = tempDir({ 'a.ts': '', 'log:12': '', 'all.code-workspace': '{}' });
  const at = (name) => path.join(dir, name);
  expect(resolveTarget(dir)).toEqual({ project: dir });
  expect(resolveTarget(pathToFileURL(dir).href)).toEqual({ project: dir });
  expect(resolveTarget(at('a.ts:12:5:'))).toEqual({ file: { path: at('a.ts'), line: 12, column: 5 } });
  expect(resolveTarget(at('a.ts:0'))).toEqual({ file: { path: at('a.ts') } });
  expect(resolveTarget(at('log:12'))).toEqual({ file: { path: at('log:12') } });
  expect(resolveTarget(at('all.code-workspace'))).toEqual({ project: at('all.code-workspace') });
  expect(resolveTarget(`gomi://request?text=Hi&folder=${dir}`)).toEqual({ project: dir, request: 'Hi' });
  expect(() => resolveTarget(at('b.ts:3'))).toThrow(`${at('b.ts')} does not exist`);
  expect(() => resolveTarget(`gomi://open?folder=${at('a.ts')}`)).toThrow('is a file');
});

test('any name and position come through the argument and the address unchanged', async () => {
  const dir = tempDir();
  const name = fc
    .string({ unit: fc.constantFrom(...'a1 :#?%&+é.\\'.split('')), maxLength: 8 })
    .map((text) => `x${text}x`);
  await fc.assert(
    fc.property(name, fc.integer({ min: 1, max: 1e6 }), (name, line) => {
      const [project, file] = [path.join(dir, name), path.join(dir, name, name)];
      writeFiles(project, { [name]: '' });
      const url = new URL(windowUrl('http://a.localhost:1', 't', { project, ...resolveTarget(`${file}:${line}`) }));
      expect(projectOf(url.href)).toBe(project);
      expect(JSON.parse(decodeURIComponent(url.hash.slice(ERRAND_FRAGMENT.length)))).toEqual({
        file: { path: file, line },
      });
    }),
    { seed: 8 },
  );
});
