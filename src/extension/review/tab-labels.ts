// The API tells nothing of a multi-file diff's tab but its label: our title, and the editor's count of its files.

/** In any display language, such as " (3 files)", " (3 Dateien)" or "（3 个文件）". */
const FILE_COUNT = /\s*[(（][^()（）]*\d[^()（）]*[)）]$/;
const PART = /, part (\d+) of \d+$/;

export const partLabel = (part: number, parts: number): string => (parts > 1 ? `, part ${part + 1} of ${parts}` : '');

export const titleIn = (label: string): string => label.replace(FILE_COUNT, '').replace(PART, '');

/** Counting from 0, the part of the proposal that a review's tab shows. */
export const partIn = (label = ''): number => Number(PART.exec(label.replace(FILE_COUNT, ''))?.[1] ?? 1) - 1;
