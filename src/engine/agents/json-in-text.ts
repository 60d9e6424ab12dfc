import { jsonrepair } from 'jsonrepair';

/**
 * The JSON object in a model's reply, repaired. Prose around it may have braces of its own, so the object is the first
 * that starts with one of `keys`. One that was cut off is closed, and marked. Throws if it is beyond repair.
 */
export function jsonIn(reply: string, keys: readonly string[]): { value: unknown; cutOff: boolean } | undefined {
  const start = reply.search(new RegExp(`\\{\\s*["']?(${keys.join('|')})["']?\\s*:`));
  if (start < 0) return undefined;
  const end = endOfObject(reply, start);
  return { value: parseLeniently(reply.slice(start, end)), cutOff: end === undefined };
}

/** jsonrepair's guesses about quotes can change a text that was valid, so it only sees what does not parse. */
function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(jsonrepair(text));
  }
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let quote = '';
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (quote) {
      if (char === '\\') index++;
      else if (char === quote) quote = '';
    } else if (char === '"' || char === "'") quote = char;
    else if (char === '{') depth++;
    else if (char === '}' && --depth === 0) return index + 1;
  }
  return undefined;
}
