export const MAX_REQUEST_CHARS = 200_000;
export const MAX_IMAGE_BYTES = 10 * 1024 * 1024;
const MAX_ATTACHMENTS = 50;
export const MAX_NOTE_CHARS = 2000;
export const MAX_TASKS = 256;
export const MAX_PLAN_MIB = 32;
const MAX_ATTACHED_MIB = 50;

/** Why one request cannot take all of these, if it cannot. */
export function tooMuchAttached(
  attachments: readonly { kind: string; base64?: string; text?: string }[],
): string | undefined {
  if (attachments.length > MAX_ATTACHMENTS)
    return `A request takes ${MAX_ATTACHMENTS} attachments at most. Remove one first.`;
  const bytes = attachments.reduce((sum, { base64 = '', text = '' }) => sum + base64.length * 0.75 + text.length, 0);
  return bytes > MAX_ATTACHED_MIB * 1024 ** 2
    ? `A request takes ${MAX_ATTACHED_MIB} MiB of attachments at most. Remove one first.`
    : undefined;
}
