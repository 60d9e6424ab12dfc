// What a check's output says, in a form in which two runs can be compared.
import { hash } from 'node:crypto';
import { failureReader, type FailureReader } from './failed-tests.ts';

/** How often each text has come. */
type Counts = Map<string, number>;

export interface Findings {
  /** The failures that the output names. */
  failures: string[];
  /** Other lines that sound like trouble, without their numbers. */
  alarms: string[];
  /** Digests of all lines but those of passing tests, without what differs from run to run. */
  lines: Counts;
  /** The sums of the runners' own counts. */
  failed: number;
  passed: number;
  /** There was too much to keep, so this run cannot be compared. */
  isPartial: boolean;
}

const MAX_FAILURES = 20_000;
const MAX_DIFFERENT_LINES = 200_000;

const PASSING = /^\s*([✓✔√] |ok\s|PASS\b|--- PASS: )|( \.\.\. ok| PASSED( +\[ *\d+%\])?)$/;
/** Headings, quoted source code and stack frames: they move with any edit, and may hold any word. */
const CONTEXT = /^\s*(▶ |# Subtest: |=== (RUN|PAUSE|CONT|NAME)|>? *\d+ ?\||at |❯ |File ")/;
const TROUBLE =
  /(?<![\w/.-])(\w*(Error|Exception)|errors?|ERR!|ERROR|[Ff]ail(s|ed|ing|ures?)?|FAIL(ED|URE)?|[Pp]anic(ked)?|[Ff]atal|FATAL|Segmentation fault|Bus error|Abort(ed)?|Killed|Terminated|[Tt]imed out|Traceback|Unhandled|didn't exit|not met|not found)(?![\w/-]|\.\w)|^\s*[✖✘✗]/;

const FAILED_COUNT =
  /\b(\d+) (?:failed|failing|failures?|errors?|problems?)\b|^[ℹ#] (?:fail|cancelled) (\d+)$|\b(?:failures|errors)=(\d+)/g;
const PASSED_COUNT = /\b(\d+) (?:passed|passing)\b|^[ℹ#] pass (\d+)$/g;
/** A runner's closing line, whose shape changes as passing tests are added. */
const SUMMARY = /^\s*(Test Files|Test Suites:|Tests:?|Snapshots:|test result:|=+ \d+ \w+|\d+ failed\b)(?=[\s,]|$)/;

/** Times, positions, addresses and temporary names. Other numbers stay: "1 problem" is not "2 problems". */
const UNSTEADY =
  /\b\d{4}-\d\d-\d\dT[\w:.]+|\b\d+(\.\d+)? ?(ms|s|seconds?|secs?)\b|\bduration_ms:? [\d.]+|\b\d+(:\d+)+\b|(?<=\w):\d+\b|\(\d+,\d+\)|\bline \d+|\b0x[\da-f]+|\/tmp\/\S+/g;

export interface FindingsReader {
  /** A reader for the lines of one more stream. */
  stream(): (line: string) => void;
  findings(): Findings;
}

export function findingsReader(): FindingsReader {
  const found: Omit<Findings, 'failures'> = { alarms: [], lines: new Map(), failed: 0, passed: 0, isPartial: false };
  const readers: FailureReader[] = [];
  return {
    stream() {
      const reader = failureReader();
      readers.push(reader);
      return (line) => {
        found.isPartial ||=
          reader.names().length + found.alarms.length > MAX_FAILURES || found.lines.size > MAX_DIFFERENT_LINES;
        if (found.isPartial || reader.read(line) || !line || PASSING.test(line)) return;
        const steady = line.replace(UNSTEADY, '#').trim().replace(/\s+/g, ' ');
        count(found.lines, hash('sha1', steady, 'base64'));
        if (CONTEXT.test(line)) return;
        found.failed += sum(line, FAILED_COUNT);
        found.passed += sum(line, PASSED_COUNT);
        if (TROUBLE.test(line) && !SUMMARY.test(line))
          found.alarms.push(steady.replace(/\w*\d\w*/g, '#').replace(/⎯+/g, '⎯'));
      };
    },
    findings: () => ({ ...found, failures: readers.flatMap((reader) => reader.names()) }),
  };
}

function count(counts: Counts, text: string, by = 1): void {
  counts.set(text, (counts.get(text) ?? 0) + by);
}

function sum(line: string, pattern: RegExp): number {
  return line.matchAll(pattern).reduce((total, match) => total + Number(match.slice(1).find(Boolean)), 0);
}

/** Those of `now` that `before` has too, and the rest. What comes more often than before is new. */
export function oldAndNew(before: readonly string[], now: readonly string[]): { old: string[]; fresh: string[] } {
  const left: Counts = new Map();
  for (const text of before) count(left, text);
  const fresh = new Set<string>();
  for (const text of now) {
    if (!left.get(text)) fresh.add(text);
    count(left, text, -1);
  }
  return { old: [...new Set(now)].filter((text) => !fresh.has(text)), fresh: [...fresh] };
}

/**
 * Why a failing run may hold a new failure although it names none. Undefined only if nothing speaks for that: a crash or
 * a second tool's complaint has no test's name, and must not pass for an old failure.
 */
export function doubtAbout(before: Findings, after: Findings): string | undefined {
  if (before.isPartial || after.isPartial) return 'It prints too much to be compared.';
  const [alarm] = oldAndNew(before.alarms, after.alarms).fresh;
  if (alarm) return `This line is new (# stands for a number): ${alarm}`;
  if (after.failed > before.failed) return 'It counts more failures than before.';
  if (after.passed < before.passed) return 'Fewer tests pass than before.';
  if (after.failures.length > 0) return undefined;
  if (before.failures.length > 0) return 'It no longer names the tests that fail.';
  const isSame = [...after.lines].every(([line, times]) => times <= (before.lines.get(line) ?? 0));
  return isSame ? undefined : 'It names no tests, and prints something that it did not print before.';
}
