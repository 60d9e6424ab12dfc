/** The start of a text, with a mark where it was cut. No character is cut in two. */
export const head = (text: string, max: number): string =>
  text.length > max ? `${text.slice(0, max).replace(/[\ud800-\udbff]$/, '')}…` : text;

/** The end of a text, with a mark where it was cut. */
export const tail = (text: string, max: number): string =>
  text.length > max ? `…${text.slice(-max).replace(/^[\udc00-\udfff]/, '')}` : text;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, language = ''): string {
  let longest = 2;
  for (const [ticks] of text.matchAll(/`+/g)) longest = Math.max(longest, ticks.length);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** The parts that have something to say, as paragraphs. */
export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

/** A heading and its items as a Markdown list, or nothing if there are none. */
export const bulleted = (heading: string, items: readonly string[]): string | false =>
  items.length > 0 && [heading, ...items.map((item) => `- ${item}`)].join('\n');
