// The parts that the bridge's messages are made of.
import { z } from 'zod';

/** For the description of a tool that takes or gives positions. */
export const FROM_ZERO = 'Lines and characters count from 0.';
export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;

export const count = z.number().int().min(0);
export const position = z.object({ line: count, character: count });
const range = z.object({ start: position, end: position });
export const uri = z.string();
export const none = z.object({});
export const file = z.object({ uri: uri.regex(/^file:/i, 'it must be a file: URI') });

export const selection = range.extend({ uri, text: z.string() });
export const editors = z.object({ editors: z.array(z.object({ uri, isActive: z.boolean() })) });
export const folders = z.object({ folders: z.array(uri) });
export const location = z.object({ uri, range });
export const locations = z.object({ locations: z.array(location) });
// The JetBrains server leaves `source` out where it is null.
export const diagnostic = location.extend({
  severity: z.enum(SEVERITIES),
  message: z.string(),
  source: z.string().nullish(),
});

export const lastCommand = z.object({
  command: z.object({ commandLine: z.string(), output: z.string(), exitCode: z.number().nullable() }).nullable(),
});
export const changes = z.object({
  changes: z.array(z.object({ uri, status: z.string(), diff: z.string().optional() })),
});

export type LastCommand = z.infer<typeof lastCommand>;
export type Changes = z.infer<typeof changes>;
export type Location = z.infer<typeof location>;
