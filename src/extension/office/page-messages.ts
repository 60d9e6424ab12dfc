// A page shows agents' text, so the host takes nothing from it on trust.
import { z } from 'zod';
import { attachmentsSchema } from '../../common/protocol/engine-api.ts';
import { MAX_REQUEST_CHARS } from '../../common/run/limits.ts';
import {
  LAYOUTS,
  MAX_HISTORY,
  OFFICE_COMMANDS,
  OFFICE_METHODS,
  PLACES,
  type Ask,
} from '../../common/protocol/office-protocol.ts';

const text = z.string().max(MAX_REQUEST_CHARS);

export const memorySchema = z
  .object({
    layout: z.enum(LAYOUTS),
    runId: z.string().max(100).nullable(),
    draft: text,
    attachments: attachmentsSchema,
    history: z.array(text).max(MAX_HISTORY),
    folded: z.array(z.string().max(100)).max(100),
  })
  .partial();

export const envelopeSchema = z.object({ id: z.number(), folder: z.string().optional(), ask: z.unknown() });

/** The engine checks each method's own parameters. */
export const askSchema: z.ZodType<Ask> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), method: z.enum(OFFICE_METHODS), params: z.record(z.string(), z.unknown()) }),
  z.object({
    type: z.literal('command'),
    command: z.enum(OFFICE_COMMANDS),
    runId: z.string().optional(),
    path: z.string().optional(),
  }),
  z.object({ type: z.literal('start'), request: text, attachments: attachmentsSchema, follows: z.string().optional() }),
  z.object({ type: z.literal('remember'), memory: memorySchema }),
  z.object({ type: z.literal('show'), place: z.enum(PLACES) }),
  z.object({ type: z.literal('ready') }),
]);
