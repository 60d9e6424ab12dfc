// The readers that find a file, a mention or a definition in a name or a line.
import { EventEmitter } from 'node:events';
import path from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { targetsIn } from '../../electron/arguments.ts';
import { destinationOf } from '../../electron/navigation.ts';
import { anchored } from '../../src/bridge/launch-omp.ts';
import { jsonIn } from '../../src/engine/agents/json-in-text.ts';
import { mayHaveSkippedTests, wantsLogin } from '../../src/engine/checks/causes.ts';
import { checkWarnings } from '../../src/engine/checks/check-warnings.ts';
import { findingsReader } from '../../src/engine/checks/findings.ts';
import { installCommands } from '../../src/engine/checks/install-commands.ts';
import { inFolder, shellWord } from '../../src/engine/checks/project-files.ts';
import { readRepository } from '../../src/engine/files/repository.ts';
import { kindOf } from '../../src/engine/memory/index/file-kind.ts';
import { symbolsOf } from '../../src/engine/memory/index/file-rows.ts';
import { boostsOf } from '../../src/engine/memory/live-workspace.ts';
import { readLines } from '../../src/engine/sandbox/process-output.ts';
import { namesIn, plainOutput } from '../../src/extension/window/command-text.ts';
import { mentionAt } from '../../src/webview/panels/request/mention.ts';
import { changesBetween, reading } from '../checks/trees.ts';
import { tempDir, tempRepository } from '../support/files.ts';
import { holds, oneOf, textOf } from '../support/property.ts';

const folder = fc
  .array(oneOf('src', 'my app', 'é', 'contest', 'a.b'), { maxLength: 3 })
  .map((all) => all.map((name) => `${name}/`).join(''));

test('a file that a terminal’s command names is found, however it is quoted', async () => {
  const name = textOf('a', ' ', '/', '.', 'é', '(', '&', '=').map((text) => `f${text}`);
  const quotings = [
    (it) => `"${it}"`,
    (it) => `'${it}'`,
    (it) => it.replace(/[ (&=]/g, '\\$&'),
    (it) => `f"${it.slice(1)}"`,
  ];
  const around = oneOf(
    ['cat ', ''],
    ['wc <', '|sort'],
    ['a --file=', ' -v'],
    ['echo $(cat ', ')'],
    ['a "b c";cat ', '&&d'],
  );
  await holds(
    fc.property(name, oneOf(...quotings), around, (file, quoted, [before, after]) => {
      expect(namesIn(before + quoted(file) + after)).toContain(file);
      expect(namesIn(`${before}sh -c 'type dir\\.env'${after}`)).toContain('dir\\.env');
    }),
  );
});

test('a terminal’s output loses its escape sequences and nothing else', async () => {
  const text = textOf('a', ' ', '[0m', ']', ';', 'é', '\r\n');
  const escape = oneOf('\x1b[1;31m', '\x1b[?25l', '\x1b]633;E;ls "é";1\x07', '\x1b]8;;file:///a b\x1b\\');
  await holds(
    fc.property(fc.array(fc.tuple(escape, text)), (parts) => {
      expect(plainOutput(parts.flat().join(''))).toBe(
        parts
          .map(([, said]) => said)
          .join('')
          .replaceAll('\r', ''),
      );
    }),
  );
});

test('a mention is the word at the caret if that starts with @, and an address is none', async () => {
  const prose = textOf('a', '@', ' ', '\n', 'x'.repeat(100));
  await holds(
    fc.property(prose, oneOf(' ', '\n'), textOf('a', '/', '.', '@', 'é'), prose, (before, gap, typed, after) => {
      const at = (start: string) => mentionAt(start + after, start.length);
      expect([at(`${before}${gap}@${typed}`), at(`@${typed}`)]).toEqual([typed, typed]);
      expect([at(`${before}${gap}me@${typed}`), at(`${before}@${typed}${gap}`)]).toEqual([undefined, undefined]);
    }),
  );
  for (let length = 295; length < 305; length++)
    expect(mentionAt(`me@${'a'.repeat(length)}`, length + 3)).toBeUndefined();
});

test('a requirements file is installed from its project’s folder, and a name that is only like one is not', async () => {
  const real = oneOf(
    'requirements.txt',
    'requirements-dev.txt',
    'dev_requirements.txt',
    'requirements/a b.txt',
    'requirements/requirements.txt',
  );
  const other = oneOf(
    'myrequirements.txt',
    'requirements.txt.bak',
    'requirementsx.txt',
    'requirements/a/b.txt',
    'requirements.md',
  );
  await holds(
    fc.asyncProperty(folder, real, other, async (dir, name, unlike) => {
      const files = { [dir + name]: 'a', [dir + unlike]: 'a' };
      expect(await installCommands(Object.keys(files), reading(files))).toEqual([
        inFolder(dir.slice(0, -1) || '.', `python3 -m pip install -r ${shellWord(name)}`),
      ]);
    }),
  );
});

test('a test file is known by each language’s custom, to the review and to the index, and no other file is', async () => {
  const tests = [
    'test_#.py',
    '#_test.go',
    '#.test.tsx',
    '#.spec.js',
    '#_spec.rb',
    '#Test.java',
    '#Tests.cs',
    'tests/#.rs',
    '__tests__/a/#.js',
  ];
  const others = ['#.py', 'latest_#.py', '#attest.go', '#.ts', 'protests/#.rs', '#Testimony.java', 'inspect/#.rb'];
  await holds(
    fc.asyncProperty(folder, oneOf(...tests, ...others), oneOf('cart', 'a b', 'x.y'), async (dir, shape, stem) => {
      const file = dir + shape.replace('#', stem);
      const before = { [file]: '' };
      const input = {
        files: changesBetween(before, {}),
        command: undefined,
        readBefore: reading(before),
        readAfter: reading({}),
      };
      expect([(await checkWarnings(input)).length, kindOf(file)], file).toEqual(
        tests.includes(shape) ? [1, 'test'] : [0, 'source'],
      );
    }),
  );
});

test('a definition’s name is found among other lines, and a call is none', async () => {
  const shapes = [
    'export function #(a) {',
    'class #:',
    '    def #(self):',
    'func (s *Shop) #() {',
    'pub fn #<T>() {',
    'static int #(int a) {',
    'const # = 1;',
  ];
  const noise = fc.array(oneOf('  called(1);', '', '  if (called(a)) {', '}'));
  await holds(
    fc.property(noise, oneOf(...shapes), textOf('a', 'B', '_', '1'), oneOf('\n', '\r\n'), (lines, shape, rest, eol) => {
      const text = [...lines, shape.replace('#', `own${rest}`), ...lines, ''].join(eol);
      expect(new Set(symbolsOf('a.x', text).trim().split(' '))).toEqual(new Set([`own${rest}`]));
    }),
  );
});

test('a file in a stack trace rises, wherever the trace has it from', async () => {
  const frames = ['    at run (#:3:9)', '  File "#", line 3', '#:3: undefined', ' --> #:3:9'];
  await holds(
    fc.property(
      oneOf(...frames),
      oneOf('', './', '/home/me/app/', 'file:///a/'),
      textOf('a', 'é', '-', 'b/'),
      (frame, start, name) => {
        const terminal = { commandLine: 'test', exitCode: 1, output: frame.replace('#', `${start}src/${name}x.ts`) };
        const boosts = new Map(boostsOf({ folders: [], openFiles: [], diagnostics: [], changes: [], terminal }));
        expect(boosts.get(`src/${name}x.ts`)).toBeGreaterThan(1);
      },
    ),
  );
});

test('a step before && may have kept the tests from running, unless it only prepares', async () => {
  const steps = fc.array(oneOf('cd app', 'export A=1', '. ./env', 'lint', 'make cd'), { maxLength: 4 });
  await holds(
    fc.asyncProperty(steps, async (first) => {
      const skipped = await mayHaveSkippedTests(
        [...first, 'pytest'].join(' && '),
        reading({}),
        findingsReader().findings(),
      );
      expect(skipped).toBe(first.includes('lint') || first.includes('make cd'));
    }),
  );
});

test('a registry’s refusal is told from a test’s own 401', async () => {
  const noise = fc.array(oneOf('expected 401 Unauthorized', 'GET /login 403', '  ✗ code E401', ''));
  const refusal = oneOf(
    'npm error code E401',
    ' ERR_PNPM_FETCH_403  GET a',
    'User for a.example: ',
    'go: a@v1: reading a: 401 Unauthorized',
  );
  await holds(
    fc.property(noise, refusal, oneOf('\n', '\r\n'), (lines, line, eol) => {
      expect([lines, [...lines, line, ...lines]].map((all) => wantsLogin(all.join(eol)))).toEqual([false, true]);
    }),
  );
});

test('a reply’s object is found among prose with braces, whatever its texts hold', async () => {
  const prose = textOf('a', ' ', '{', '}', '"', "'", '\n');
  await holds(
    fc.property(prose, textOf('{', '}', '"', "'", '\\', 'a'), prose, (before, text, after) => {
      const value = { key: text, inner: { list: [text] } };
      expect(jsonIn(before + JSON.stringify(value) + after, ['key'])).toEqual({ value, cutOff: false });
    }),
  );
});

test('a process’s lines come whole and cut to their limit, wherever its output is split', async () => {
  await holds(
    fc.asyncProperty(
      fc.array(textOf('a', 'é', '日'), { minLength: 1 }),
      fc.integer({ min: 1, max: 9 }),
      async (lines, step) => {
        const bytes = Buffer.from(lines.join('\r\n'));
        const pieces = Array.from({ length: Math.ceil(bytes.length / step) }, (_, at) =>
          bytes.subarray(at * step, (at + 1) * step),
        );
        const stdout = Readable.from(pieces, { objectMode: false });
        const child = Object.assign(new EventEmitter(), { stdout, stderr: new PassThrough() });
        stdout.on('end', () => ['exit', 'close'].forEach((event) => child.emit(event)));
        const read: string[] = [];
        await readLines(child as never, { maxChars: 5 }, (line, stream) => stream === 'stdout' && read.push(line));
        expect(read).toEqual(lines.map((line) => line.slice(0, 5)));
      },
    ),
  );
});

test('git’s list of tracked files keeps every name', async () => {
  const names = await fc.sample(
    textOf('S', ' ', '\t', '\n', '"', 'é').map((name) => `${name}f`),
    { seed: 9, numRuns: 40 },
  );
  const repository = await readRepository(tempRepository(Object.fromEntries(names.map((name) => [name, '']))));
  expect([new Set(repository?.tracked), repository?.sparse]).toEqual([new Set(names), []]);
});

test('of OMP’s arguments, only a file that is marked as one and exists is anchored', async () => {
  const dir = tempDir({ a: '', 'b c/d': '' });
  await holds(
    fc.property(oneOf('', '@', './', '@./', '-', '.'), oneOf('a', 'b c/d', 'missing'), (mark, name) => {
      const isFile = /^(@|\.\/)/.test(mark) && name !== 'missing';
      expect(anchored(mark + name, dir)).toBe(
        isFile ? (mark.startsWith('@') ? '@' : '') + path.join(dir, name) : mark + name,
      );
    }),
  );
});

test('nothing on the desktop app’s command line comes along with a link, and no other origin gets a window', async () => {
  const args = fc.array(oneOf('a', '--', '-x', '--inspect=1', 'b c'));
  await holds(
    fc.property(args, args, (before, after) => {
      expect(targetsIn([...before, 'GOMI://open', ...after], '/')).toEqual(['GOMI://open']);
      expect(targetsIn(['-x', '--', ...after], '/')).toEqual(after.map((name) => path.resolve('/', name)));
    }),
  );
  const origin = 'http://a.localhost:1';
  await holds(
    fc.property(
      oneOf('', 'blob:', 'view-source:'),
      oneOf('/', '?', '#', '0', '@b.example', '.b.example'),
      textOf('a', '/'),
      (start, next, rest) => {
        expect(destinationOf(start + origin + next + rest, origin) === 'window').toBe(!start && '/?#'.includes(next));
      },
    ),
  );
});
