/** How test runners and compilers name a failure. The groups of a match, joined, are the name. */
const FAILURE_LINES = [
  // TAP, unless the test is marked as expected to fail.
  /^\s*not ok \d+ - (?!.*# (?:TODO|SKIP))(.+)$/,
  // Node's own reporter, and Jest's list.
  /^\s*[✖✕] (?!failing tests:)(.+?)(?: \([\d.]+ ?m?s\))?$/,
  // Jest's details.
  /^\s*● (?!Console$)(.+)$/,
  // Vitest, Jest's files, and Go's packages.
  /^\s*FAIL\s+(.+?)(?:\s+\(?[\d.]+ ?m?s\)?)?$/,
  // Go.
  /^\s*--- FAIL: (\S+)/,
  // pytest.
  /^(?:FAILED|ERROR) (\S+\.py(?:::\S+?(?:\[.*?\])?)?)(?: - .*)?$/,
  // unittest.
  /^(?:FAIL|ERROR): (\S+ \(.+\))$/,
  // Cargo.
  /^test (\S+) \.\.\. FAILED$/,
  // RSpec, whose line numbers move.
  /^rspec (\S+?):\d+ (# .+)$/,
  // Maven and Gradle.
  /^\[ERROR\] (\S+)(?: --)?\s+Time elapsed: .*<<< (?:FAILURE|ERROR)!$/,
  /^(\S+ > .+) FAILED$/,
  // TypeScript, without the position.
  /^(\S+?)(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+: .+)$/,
];

/** The failure that a line of a check's output names, if it names one. */
export function failureIn(line: string): string | undefined {
  for (const pattern of FAILURE_LINES) {
    const match = pattern.exec(line);
    if (match) return match.slice(1).join(' ').trim();
  }
  return undefined;
}
