// How test runners and compilers name a failure.

/** The groups of a match, joined, are the name. */
const FAILURE_LINES = [
  // Vitest.
  /^ FAIL {2}(.+)$/,
  // pytest.
  /^(?:FAILED|ERROR) (\S+\.py(?:::\S+?(?:\[.*?\])?)?)(?: - .*)?$/,
  // unittest.
  /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \(.+[)\]])$/,
  // Cargo, without a documentation test's line.
  /^test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. FAILED$/,
  // RSpec, whose line numbers move.
  /^rspec (\S+?):\d+ (# .+)$/,
  // Maven and Gradle.
  /^\[ERROR\] (\S+)(?: --)?\s+Time elapsed: .*<<< (?:FAILURE|ERROR)!$/,
  /^(\S+ > .+) FAILED$/,
  // TypeScript, without the position.
  /^(\S.*?)(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+: .+)$/,
];

const TAP = /^\s*not ok \d+ (?!.*# (?:TODO|SKIP))(?:- )?(.+?)(?: # time=.*)?$/;
const TAP_PLACE = /^\s*location: '(.+):\d+:\d+'$/;
const NODE = /^\s*✖ (.+) \([\d.]+ms\)$/;
const NODE_PLACE = /^test at (.+):\d+:\d+$/;
const JEST_FILE = /^FAIL (\S.*?)(?: \([\d.]+ s\))?$/;
const JEST = /^ {2}● (?!Console$)(.+)$/;
const MOCHA = /^ {2}\d+\) (.+)$/;
const MOCHA_MORE = /^ {7,}\S/;
const MOCHA_PLACE = /^\s+at Context\.\S+ \((.+):\d+:\d+\)$/;
const GO = /^\s*--- FAIL: (\S+)/;
const GO_PACKAGE = /^FAIL\t(\S+)(?:\t[\d.]+s| (\[.+\]))$/;

export interface FailureReader {
  /** Takes the next line of one stream. True if the line names a failure. */
  read(line: string): boolean;
  /** With its file or package where the runner gives one. A name comes twice if two tests with it have failed. */
  names(): string[];
}

const MAX_NAME_CHARS = 2000;

export function failureReader(): FailureReader {
  const names: string[] = [];
  /** Where in `names` the tests lie whose place is still to come. */
  let goTests: number[] = [];
  let hasGoEnded = false;
  let tapTest: number | undefined;
  const nodeTests = new Map<string, number[]>();
  let jestFile: string | undefined;
  let isRepeating = false;
  let mochaTest: { index: number; isWhole: boolean } | undefined;
  let inMochaList = false;
  let previous = '';
  const add = (name: string): number => names.push(name) - 1;
  const place = (index: number, where: string): string => (names[index] = `${where} > ${names[index]}`);

  function readNode(line: string): boolean {
    const name = NODE.exec(line)?.[1];
    if (!name) return false;
    const file = NODE_PLACE.exec(previous)?.[1];
    const earlier = nodeTests.get(name) ?? [];
    nodeTests.set(name, earlier);
    // Each failure is printed as it happens, and again with its file at the end.
    if (file) place(earlier.pop() ?? add(name), file);
    else earlier.push(add(name));
    return true;
  }

  function readTap(line: string): boolean {
    const [name, file] = [TAP.exec(line)?.[1], TAP_PLACE.exec(line)?.[1]];
    if (file && tapTest !== undefined) place(tapTest, file.replace(/^\.\//, ''));
    if (name || file || /^\s*(not )?ok \d/.test(line)) tapTest = name ? add(name) : undefined;
    return name !== undefined;
  }

  function readGo(line: string): boolean {
    const name = GO.exec(line)?.[1];
    // A test program that comes to its end says so. After a panic or an exit, the remaining tests have not run.
    if (name || line === 'FAIL') hasGoEnded = !name;
    if (name) return goTests.push(add(name)) > 0;
    const [, where, fault] = GO_PACKAGE.exec(line) ?? [];
    if (!where) return false;
    for (const index of goTests) place(index, where);
    if (fault || !hasGoEnded || goTests.length === 0) add(`${where} ${fault ?? '[ended early]'}`);
    goTests = [];
    return true;
  }

  function readJest(line: string): boolean {
    const file = JEST_FILE.exec(line)?.[1];
    const name = jestFile && JEST.exec(line)?.[1];
    // Long runs repeat every failure at the end.
    if (line === 'Summary of all failing tests') isRepeating = true;
    else if (line.startsWith('Test Suites:')) isRepeating = false;
    jestFile = line.startsWith('PASS ') ? undefined : (file ?? jestFile);
    if (name && !isRepeating) place(add(name), jestFile ?? '');
    return Boolean(file || name);
  }

  function readMocha(line: string): boolean {
    inMochaList ||= /^ {2}\d+ failing$/.test(line);
    const [first, file] = [MOCHA.exec(line)?.[1], MOCHA_PLACE.exec(line)?.[1]];
    if (inMochaList && first) {
      mochaTest = { index: add(first.replace(/:$/, '')), isWhole: first.endsWith(':') };
      return true;
    }
    if (!mochaTest) return false;
    // Each suite has a line, and the test's own ends with a colon.
    if (!mochaTest.isWhole && MOCHA_MORE.test(line)) {
      names[mochaTest.index] = `${names[mochaTest.index]} > ${line.trim().replace(/:$/, '')}`.slice(-MAX_NAME_CHARS);
      mochaTest.isWhole = line.endsWith(':');
      return true;
    }
    mochaTest.isWhole = true;
    if (file) {
      place(mochaTest.index, file);
      mochaTest = undefined;
    }
    return false;
  }

  function readPlain(line: string): boolean {
    for (const pattern of FAILURE_LINES) {
      const match = pattern.exec(line);
      if (match) return add(match.slice(1).join(' ').trim()) >= 0;
    }
    return false;
  }

  const readers = [readMocha, readNode, readTap, readGo, readPlain, readJest];
  return {
    read(line) {
      const named = readers.some((reader) => reader(line));
      previous = line;
      return named;
    },
    names: () => names,
  };
}
