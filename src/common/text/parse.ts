import type { z } from 'zod';

const UNITS: Record<string, string> = { string: 'characters', array: 'items' };

/** In the place of zod's "Too big: expected array to have <=256 items". */
const pastLimit: z.core.$ZodErrorMap = (issue) => {
  if (issue.code !== 'too_big') return undefined;
  const unit = UNITS[issue.origin];
  const limit = issue.maximum.toLocaleString('en');
  if (!unit) return `it can be ${limit} at most`;
  return `it has ${(issue.input as { length: number }).length.toLocaleString('en')} ${unit}, and the limit is ${limit}`;
};

/** Validates a value from outside. The error starts with `what` and names each field that is wrong. */
export function parseAs<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(value, { error: pastLimit });
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  throw new Error(`${what}: ${problems.join('; ')}`);
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
