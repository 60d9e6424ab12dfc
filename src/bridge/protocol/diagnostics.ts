import { readShareable } from './guard.ts';
import { SEVERITIES, type Diagnostic, type Result } from './messages.ts';

/** The gravest `limit` of the shareable diagnostics, with how many there are in all. */
export function gravestDiagnostics(all: readonly Diagnostic[], limit: number): Required<Result<'getDiagnostics'>> {
  const isShareable = readShareable();
  const groups = Object.groupBy(
    all.filter(({ uri }) => isShareable(uri)),
    ({ severity }) => severity,
  );
  const { error = [], warning = [], information = [], hint = [] } = groups;
  return {
    diagnostics: SEVERITIES.flatMap((severity) => groups[severity] ?? []).slice(0, limit),
    counts: { error: error.length, warning: warning.length, information: information.length, hint: hint.length },
  };
}
