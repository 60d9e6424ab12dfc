// What a worker says at the end of its task: plain text, or the result JSON.
import { z } from 'zod';
import type { Note } from '../../common/run/events.ts';
import { bulleted, head, paragraphs } from '../../common/text/text.ts';
import { jsonIn } from './json-in-text.ts';

const MAX_FINDINGS = 20;
const MAX_FINDING_CHARS = 2000;

export interface AgentResult {
  summary: string;
  findings: Pick<Note, 'text' | 'importance' | 'files'>[];
}

const DETAILS = ['schemaVersion', 'findings', 'recommendations', 'proposedFiles', 'confidence'];
export const RESULT_KEYS = ['summary', ...DETAILS];

/** Models put objects where texts were asked for. Such an item is kept as its JSON. */
const textSchema = z.unknown().transform((item) => (typeof item === 'string' ? item : (JSON.stringify(item) ?? '')));
const findingSchema = z.union([
  z.object({
    text: z.string(),
    importance: z.enum(['low', 'high']).catch('low'),
    files: z.array(z.string()).max(50).catch([]),
  }),
  textSchema.transform((text) => ({ text, importance: 'low' as const, files: [] })),
]);
const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => [value ?? []].flat(), z.array(item)).default([]);

const resultSchema = z.object({
  schemaVersion: z.literal([1, '1']).nullish(),
  summary: z.string().trim().min(1),
  findings: listOf(findingSchema),
  recommendations: listOf(textSchema),
  proposedFiles: listOf(z.union([z.object({ path: z.string() }).transform(({ path }) => path), textSchema])),
  confidence: z.union([z.number(), z.string()]).optional().catch(undefined),
});

function resultIn(reply: string): (z.infer<typeof resultSchema> & { cutOff: boolean }) | undefined {
  try {
    const { value, cutOff = false } = jsonIn(reply, RESULT_KEYS) ?? {};
    const result = resultSchema.parse(value);
    // Prose may well quote some other object that has a summary.
    const isResult = /^\s*(```\w*\s*)?\{/.test(reply) || DETAILS.some((key) => key in (value as object));
    return isResult ? { ...result, cutOff } : undefined;
  } catch {
    return undefined;
  }
}

/** Anything but a result of a known version is the summary as it stands. */
export function readResult(reply: string): AgentResult {
  const result = resultIn(reply);
  if (!result) return { summary: reply, findings: [] };
  const { summary, recommendations, proposedFiles, confidence, cutOff } = result;
  const findings = result.findings.filter(({ text }) => text.trim());
  return {
    summary: paragraphs(
      cutOff && '(This result was cut off.)',
      summary,
      bulleted(
        'Findings:',
        findings.map(({ text }) => text),
      ),
      bulleted('Recommendations:', recommendations),
      bulleted('Files that it names:', proposedFiles),
      confidence !== undefined && `Its own confidence: ${confidence}`,
    ),
    // Half a sentence may say the opposite of the whole, so the last finding of a cut result is not passed on as fact.
    findings: (cutOff ? findings.slice(0, -1) : findings)
      .slice(0, MAX_FINDINGS)
      .map((finding) => ({ ...finding, text: head(finding.text, MAX_FINDING_CHARS) })),
  };
}
