export const MAX_REQUEST_CHARS = 200_000;
export const MAX_IMAGE_BYTES = 10 * 1024 * 1024;
const MAX_ATTACHMENTS = 50;
export const MAX_NOTE_CHARS = 2000;
export const MAX_TASKS = 256;
export const MAX_PLAN_MIB = 32;
const MAX_ATTACHED_MIB = 50;
const MAX_ATTACHMENTS_OF_RUN = 200;

type Attached = readonly { kind: string; base64?: string; text?: string }[];

const isTooLarge = (attachments: Attached): boolean =>
  attachments.reduce((sum, { base64 = '', text = '' }) => sum + base64.length * 0.75 + text.length, 0) >
  MAX_ATTACHED_MIB * 1024 ** 2;

/** Why one request cannot take all of these, if it cannot. */
export function tooMuchAttached(attachments: Attached): string | undefined {
  if (attachments.length > MAX_ATTACHMENTS)
    return `A request takes ${MAX_ATTACHMENTS} attachments at most. Remove one first.`;
  return isTooLarge(attachments)
    ? `A request takes ${MAX_ATTACHED_MIB} MiB of attachments at most. Remove one first.`
    : undefined;
}

/** The same for a run with its follow-ups, since each of its agents is given them all. */
export function tooMuchForRun(attachments: Attached): string | undefined {
  return attachments.length > MAX_ATTACHMENTS_OF_RUN || isTooLarge(attachments)
    ? `A run takes ${MAX_ATTACHMENTS_OF_RUN} attachments and ${MAX_ATTACHED_MIB} MiB of them at most, over all its follow-ups. Remove one, or apply or reject this run and start another.`
    : undefined;
}
