export const MAX_REQUEST_CHARS = 200_000;
export const MAX_IMAGE_BYTES = 10 * 1024 * 1024;
export const MAX_ATTACHMENTS = 50;
export const MAX_NOTE_CHARS = 2000;
export const MAX_TASKS = 256;
