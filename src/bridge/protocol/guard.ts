// The privacy guard for what crosses the bridge. Gomi's server applies it, and so does the plugin, for other servers.
import { fileURLToPath } from 'node:url';
import { readExclusions } from '../../privacy/exclusions.ts';

/** The path of a `file:` URI, whichever way it is spelled; undefined for any other URI. */
export function fileOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** Tells, by the rules as they are now, whether a URI names a file that a model may see. An untitled tab does not. */
export function readShareable(): (uri: string) => boolean {
  const isExcluded = readExclusions();
  const known = new Map<string, boolean>();
  return (uri) => {
    if (!known.has(uri)) {
      const file = fileOf(uri);
      known.set(uri, file !== undefined && !isExcluded(file));
    }
    return known.get(uri) === true;
  };
}

/**
 * A copy of a message in which every text is redacted, and every object whose `uri` is not shareable has left its list
 * or become null. It goes by shape, so that a new request is guarded without anyone thinking of it.
 */
export function guarded<Message extends object>(message: Message, redact: (text: string) => string): Message {
  const isShareable = readShareable();
  const isHidden = (value: unknown): boolean =>
    typeof value === 'object' && value !== null && 'uri' in value && !isShareable(String(value.uri));
  const copy = (value: unknown): unknown => {
    if (typeof value === 'string') return /^file:\S*$/.test(value) ? value : redact(value);
    if (Array.isArray(value)) return value.filter((item) => !isHidden(item)).map(copy);
    if (typeof value !== 'object' || value === null) return value;
    return isHidden(value) ? null : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]));
  };
  return copy(message) as Message;
}
