import { readShareable } from './guard.ts';
import { SEVERITIES } from '../methods/shapes.ts';
import type { Diagnostic, Result } from './messages.ts';

/** The gravest `limit` of the shareable diagnostics, with how many there are in all. */
export function gravestDiagnostics(all: Iterable<Diagnostic>, limit: number): Required<Result<'getDiagnostics'>> {
  const isShareable = readShareable();
  const counts = { error: 0, warning: 0, information: 0, hint: 0 };
  const kept: Diagnostic[] = [];
  for (const diagnostic of all) {
    if (isShareable(diagnostic.uri) && counts[diagnostic.severity]++ < limit) kept.push(diagnostic);
  }
  const rank = ({ severity }: Diagnostic): number => SEVERITIES.indexOf(severity);
  return { diagnostics: kept.sort((a, b) => rank(a) - rank(b)).slice(0, limit), counts };
}
