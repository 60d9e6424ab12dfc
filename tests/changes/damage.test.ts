import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../support/files.ts';
import { diskState, numbered, openReviewed, sh } from '../support/review.ts';

const LOST = '\xef\xbf\xbd';
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').toString('latin1');

/** One character for each byte. The rows that name OMP hold what its tools were seen to write. */
const CASES: [name: string, before: string, written: string, proposed: string, warning?: RegExp][] = [
  ['an LF line put into CRLF', 'a\r\nb\r\n', 'a\r\nnew\nb\r\n', 'a\r\nnew\r\nb\r\n'],
  ['OMP write on CRLF', 'a\r\nb\r\nc\r\n', 'a\nB\nnew\nc\n', 'a\r\nB\r\nnew\r\nc\r\n', /line endings.*restored/],
  [
    'OMP edit on mixed endings',
    'a\r\nb\nc\nd\r\n',
    'a\r\nB\r\nnew\r\nc\r\nd\r\n',
    'a\r\nB\nnew\nc\nd\r\n',
    /line endings/,
  ],
  ['OMP edit on a lone CR', 'a\rb\nc\n', 'a\nb\nC\n', 'a\rb\nC\n', /line endings/],
  ['OMP edit on CR endings', 'a\rb\rc\r', 'a\nB\nc\n', 'a\rB\rc\r', /line endings/],
  ['OMP write on a byte order mark', '\xef\xbb\xbfa\nb\n', 'A\nb\n', '\xef\xbb\xbfA\nb\n', /byte order mark/],
  ['OMP write on no final newline', 'a\nb\nc', 'a\nB\nc\n', 'a\nB\nc', /final newline/],
  ['OMP write on UTF-16', utf16('é\r\nb\r\n'), '\xc3\xa9\nB\n', utf16('é\r\nB\r\n'), /encoding/],
  [
    'OMP write on Latin-1',
    'caf\xe9\ncaf\xe8\nb na\xefve\n',
    `caf${LOST}\ncaf${LOST}\nB na${LOST}ve\n`,
    'caf\xe9\ncaf\xe8\nB na\xefve\n',
    /encoding.*restored/,
  ],
  [
    'Latin-1 that cannot be told apart',
    'a\n\xe9 \xe8\n',
    `a\n${LOST} ${LOST}!\n`,
    `a\n${LOST} ${LOST}!\n`,
    /lost characters/,
  ],
  ['Latin-1 turned to question marks', 'caf\xe9\nb\n', 'caf?\nB\n', 'caf?\nB\n', /none of its accented/],
  [
    'Windows-1252 turned to UTF-8',
    '\x80 \xe9\nb\n',
    '\xe2\x82\xac \xc3\xa9\nB\n',
    '\x80 \xe9\nB\n',
    /encoding.*restored/,
  ],
  ['UTF-8 put into Latin-1', '\xe9\n', '\xe9\n\xc3\xa9\n', '\xe9\n\xc3\xa9\n', /characters in UTF-8/],
  ['Latin-1 put into UTF-8', '\xc3\xa9\n', '\xc3\xa9\n\xe9\n', '\xc3\xa9\n\xe9\n', /no longer valid/],
  ['a binary read as text', '\0\xff\xfe', `\0${LOST}${LOST}x`, `\0${LOST}${LOST}x`, /destroyed/],
  ['a lost final newline', 'a\nb\n', 'A\nb', 'A\nb\n', /final newline/],
  ['CRLF forced on LF', 'a\nb\n', 'a\r\nB\r\n', 'a\nB\n', /line endings/],
  ['a conversion and nothing else', 'a\r\nb\r\n', 'a\nb\n', 'a\nb\n', /only in its line endings/],
  ['an accent changed byte for byte', 'a\n\xe9\n', 'a\n\xe8\n', 'a\n\xe8\n'],
  ['a line added after the last', 'a\r\nb', 'a\r\nb\nc', 'a\r\nb\r\nc'],
  ['the last line removed', 'a\nb', 'a', 'a'],
  ['an ordinary edit', 'a  \n\tb\n\n\n', 'a  \n\tB\n\n\n', 'a  \n\tB\n\n\n'],
];

test('lines that a tool damaged are restored or flagged, and clean edits pass untouched', async () => {
  const files = (column: 1 | 2) => Object.fromEntries(CASES.map((row) => [row[0], Buffer.from(row[column], 'latin1')]));
  const workspace = tempDir(files(1));
  const run = await (await openReviewed(workspace)).propose((dir) => writeFiles(dir, files(2)));
  await run.apply();
  const applied = diskState(workspace);
  for (const [name, , , proposed, warning = /^$/] of CASES) {
    expect.soft(applied[name], name).toBe(`644 ${proposed}`);
    const said = run.proposal.warnings
      .filter(({ path }) => path === name)
      .map(({ message }) => message.slice(name.length));
    expect.soft(said.join(), name).toMatch(warning);
  }
});

test('a script that is rewritten keeps its mode, a renamed file its endings, and a replaced link is flagged', async () => {
  const workspace = tempDir({ script: 'a\n', meant: 'a\n', old: numbered(20, '\r\n') });
  sh(workspace, 'chmod 755 script meant; ln -s meant link');
  const { propose } = await openReviewed(workspace);
  const run = await propose(
    "rm script; echo b > script; chmod -x meant; tr -d '\\r' < old > new; echo end >> new; rm old; sed -i s/a/c/ link",
  );
  await run.apply();
  expect(diskState(workspace)).toEqual({
    script: '755 b\n',
    meant: '644 a\n',
    new: `644 ${numbered(20, '\r\n')}end\r\n`,
    link: '644 c\n',
  });
  expect(run.proposal.warnings.map(({ path }) => path!).sort()).toEqual(['link', 'new', 'script']);
});
