// The readers of files that people write, and of git's output.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROLE_INFO, WORKER_ROLES } from '../../src/common/run/roles.ts';
import { mend } from '../../src/engine/changes/copies/damage.ts';
import { defaultRules, ignores, inside, withPatterns } from '../../src/engine/files/ignore-rules.ts';
import { nameFromBytes, nameToBytes, splitFields } from '../../src/engine/files/names.ts';
import { readHistory } from '../../src/engine/memory/index/history.ts';
import { readPlanFile } from '../../src/engine/orchestrator/read-plan.ts';
import { linesOf, revertLines } from '../../src/extension/review/lines.ts';
import { changeUserSettings } from '../../src/settings/change-settings.ts';
import { parseUnambiguous } from '../../src/platform/jsonc.ts';
import { readUserSettings } from '../../src/settings/user-settings.ts';
import { readExclusions } from '../../src/privacy/exclusions.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { holds, oneOf, textOf } from '../support/property.ts';

const newline = oneOf('\n', '\r\n', '\r');
const style = fc.record({ newline, comment: oneOf('', ' // "a": 1,', ' /* } */'), comma: oneOf('', ',') });
const saved = (value: object, { newline, comment, comma }) =>
  JSON.stringify(value, null, 2)
    .replace(/(?<![[{])\n(?= *[\]}])/g, `${comma}\n`)
    .replaceAll('\n', comment + newline);

test('a plan file means the same however it is saved, and however its roles are spelled', async () => {
  const spell = oneOf<(name: string) => string>(
    String,
    (name) => name.toUpperCase(),
    (name) => ` ${name} `,
  );
  const staff: any = WORKER_ROLES.map((role) => ({ id: role, role }));
  await holds(
    fc.property(style, oneOf(...WORKER_ROLES), fc.boolean(), spell, fc.string(), (how, role, byTitle, as, text) => {
      const task = { id: 'a', role: as(byTitle ? ROLE_INFO[role].title : role), title: 'T', prompt: `<${text}>` };
      expect(readPlanFile(saved({ tasks: [task] }, how), staff).tasks).toEqual([{ ...task, role, dependsOn: [] }]);
    }),
  );
});

test('any text is JSON, or is refused with its line', async () => {
  await holds(
    fc.property(textOf('{', '}', '[', ']', '"a"', ':', ',', '1', '//', '\n', '"', '\\', '“'), (text) => {
      let message = 'line 1';
      try {
        parseUnambiguous(text, 'It');
      } catch (error) {
        message = String(error);
      }
      expect(message).toMatch(/line \d/);
    }),
  );
});

test('a change of one setting leaves the others as they were saved', async () => {
  const env = { GOMI_HOME: tempDir() };
  const settings = { planApproval: 'never', limits: { run: { minutes: 5 } }, defaultRoute: 'omp' };
  const change = oneOf<[string[], unknown]>(
    [['limits', 'run', 'minutes'], undefined],
    [['limits', 'run', 'costUsd'], 3],
    [['defaultRoute'], undefined],
    [['memory', 'strict'], true],
  );
  await holds(
    fc.property(style, oneOf('', '\uFEFF'), change, (how, mark, [at, value]) => {
      writeFiles(env.GOMI_HOME, { 'settings.json': mark + saved(settings, how) });
      changeUserSettings([[at, value]], env);
      const now = readUserSettings(env);
      expect(now.planApproval).toBe('never');
      expect(at.reduce((section, key) => section[key], now)).toBe(value ?? (at.length > 1 ? 240 : undefined));
    }),
    40,
  );
});

test('a path in .gomiignore excludes its file and no other, however it is typed and saved', async () => {
  const dir = tempDir();
  const name = fc.array(oneOf('a', 'B2', 'café', 'x y', '.d', '年'), { minLength: 1, maxLength: 3 });
  const form = oneOf('NFC', 'NFD');
  const typed = fc.tuple(oneOf('', '\uFEFF', '# c\n'), oneOf('', '/', './', '  '), oneOf('/', '\\'), oneOf('', ' '));
  await holds(
    fc.property(name, typed, newline, form, form, (parts, [top, before, slash, after], end, inRule, onDisk) => {
      const rule = before + parts.join(slash).normalize(inRule) + after;
      writeFiles(dir, { '.gomiignore': `${top}${rule}\nother\n`.replaceAll('\n', end) });
      const isExcluded = readExclusions();
      const file = path.join(dir, ...parts).normalize(onDisk);
      expect([isExcluded(file), isExcluded(`${file}z`)]).toEqual([true, false]);
    }),
  );
  fs.writeFileSync(path.join(dir, '.gomiignore'), '# Données\na\n', 'latin1');
  expect(['a', 'b'].map((file) => readExclusions()(path.join(dir, file)))).toEqual([true, false]);
});

const git = (cwd: string, args: string[], input?: string) =>
  execFileSync('git', args, { cwd, input, env: { PATH: process.env.PATH }, encoding: 'utf8' });

test("a folder's .gitignore means what it means to git", async () => {
  const dir = tempDir();
  const piece = oneOf(
    'a',
    'b',
    '.c',
    '*',
    '?',
    '[ab]',
    '**',
    'a*',
    '\\#',
    '\\!',
    '??',
    '[!a]',
    '[!a]?',
    'é',
    '[é]?',
    '\u00a0',
  );
  const pattern = fc
    .tuple(oneOf('', '', '!'), oneOf('', '/'), fc.array(piece, { minLength: 1, maxLength: 3 }), oneOf('', '/', ' '))
    .map(([not, start, parts, end]) => not + start + parts.join('/') + end);
  const seed = Number(process.env.FC_SEED ?? 9);
  const lists = await fc.sample(fc.array(pattern, { minLength: 1, maxLength: 3 }), { seed, numRuns: 100 });
  const files = ['b', '#', '!', '.c', 'a/b', 'a/.c', 'a/a/a', 'a/a/b', 'ab/b/a', 'é', 'é/b', 'a/日', '\u00a0'];
  for (const [at, list] of lists.entries()) writeFiles(dir, { [`${at}/.gitignore`]: list.join('\n') });
  git(dir, ['init', '-q']);
  const paths = lists.flatMap((_, at) => files.map((file) => `${at}/${file}`));
  const ignored = new Set(
    git(dir, ['-c', 'core.quotePath=false', 'check-ignore', '--stdin'], paths.join('\n')).split('\n'),
  );
  const differing = lists.flatMap((list, at) => {
    const rules = withPatterns(inside(defaultRules(), String(at)), list.join('\n'));
    return files.flatMap((file) =>
      ignores(rules, file, false) === ignored.has(`${at}/${file}`) ? [] : { list, file },
    );
  });
  expect(differing).toEqual([]);
});

test("each commit's files are read from git's log, whatever its subject", async () => {
  const dir = tempDir();
  const commit = fc.tuple(oneOf('', 'Fix it', '\nLate'), fc.subarray(['a b', 'b\nc', 'd/e', 'é']));
  const commits = await fc.sample(commit, { seed: 9, numRuns: 60 });
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const script = commits.map(([subject, files], at) => {
    const edits = files.map((file) => `M 644 inline ${JSON.stringify(file)}\n${data(String(at))}`);
    return `commit refs/heads/main\ncommitter T <t@example.com> ${at} +0000\n${data(subject)}${edits.join('')}`;
  });
  git(dir, ['init', '-q', '-b', 'main']);
  git(dir, ['fast-import', '--quiet'], script.join(''));
  expect((await readHistory(dir)).commits).toEqual(commits.map(([, files]) => files).reverse());
});

test('any bytes of a name come back', async () => {
  const bytes = fc
    .array(oneOf(0x2f, 0x61, 0xc3, 0xa9, 0xff, 0xed, 0xb2, 0x80, 0xf0, 0x9f))
    .map((all) => Buffer.from(all));
  await holds(
    fc.property(fc.array(bytes), (names) => {
      const fields = splitFields(Buffer.concat(names.flatMap((name) => [name, Buffer.of(0)])));
      expect(fields).toEqual(names.map(nameFromBytes));
      expect(fields.map(nameToBytes)).toEqual(names);
    }),
  );
});

test("lines lose no character, and taking back a change gives the original's", async () => {
  const lines = fc.array(oneOf('a\n', 'b\r\n', 'c\r'));
  const range = (from: string[], changed: string[]) => ({
    startLineNumber: from.length + 1,
    endLineNumberExclusive: from.length + changed.length + 1,
  });
  await holds(
    fc.property(lines, lines, lines, oneOf('', 'z', 'z\n'), (top, old, fresh, rest) => {
      const [original, modified] = [old, fresh].map((middle) => [...top, ...middle, rest].join('')) as [string, string];
      expect(linesOf(modified).join('')).toBe(modified);
      expect(revertLines(original, modified, range(top, old), range(top, fresh))).toBe(original);
    }),
  );
});

test('a tool that rewrites a whole file as UTF-8 with line feeds changes only the line that it meant to', async () => {
  const file = fc.array(fc.tuple(oneOf('a', 'é b', ' c'), oneOf('\n', '\r\n')), { minLength: 2, maxLength: 8 });
  const encoding = oneOf<[BufferEncoding, string]>(
    ['utf8', ''],
    ['utf8', '\uFEFF'],
    ['latin1', ''],
    ['utf16le', '\uFEFF'],
  );
  await holds(
    fc.property(file, encoding, fc.nat(), (rows, [name, mark], place) => {
      const bodies = rows.map(([body], at) => `${at}${body}`);
      const edited = bodies.with(place % rows.length, 'new');
      const bytes = (all: string[]) => Buffer.from(mark + all.map((body, at) => body + rows[at]![1]).join(''), name);
      const written = Buffer.from(`${edited.join('\n')}\n`);
      // With no other CRLF in the file, a line feed on the changed line is taken as meant.
      fc.pre(rows[place % rows.length]![1] === '\n' || rows.filter(([, end]) => end === '\r\n').length > 1);
      expect(mend(bytes(bodies), written).bytes).toEqual(bytes(edited));
    }),
  );
});
