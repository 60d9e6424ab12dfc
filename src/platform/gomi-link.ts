import path from 'node:path';
import { MAX_REQUEST_CHARS } from '../common/run/limits.ts';

/**
 * All that a `gomi://` link can ask for. Any web page can send one, so a link holds nothing that starts a run, grants
 * trust or changes a setting: `request` is text for the composer, which the user reads and sends.
 */
export interface GomiLink {
  /** An absolute, local path. It may not exist. */
  folder?: string;
  request?: string;
}

const USAGE = 'Use gomi://open?folder=PATH or gomi://request?text=TEXT, with each value percent-encoded.';
/** A character takes up to nine when it is percent-encoded. */
const MAX_LINK_CHARS = MAX_REQUEST_CHARS * 10;
const PARAMETERS = new Map([
  ['open', ['folder']],
  ['request', ['text', 'folder']],
]);
/** Controls, direction overrides and tag characters: with them, what the user reads is not what an agent gets. */
const UNSEEN = /[[\p{Cc}\p{Bidi_Control}\u{E0000}-\u{E007F}]--[\t\n\u200E\u200F\u061C]]/v;

export const isGomiLink = (argument: string): boolean => /^gomi:\/\//i.test(argument);

/** Reads `gomi://open?folder=PATH` or `gomi://request?text=TEXT[&folder=PATH]`, and throws on anything else. */
export function parseGomiLink(link: string, platform: NodeJS.Platform = process.platform): GomiLink {
  if (link.length > MAX_LINK_CHARS) throw refusal(`it is over ${MAX_LINK_CHARS} characters`);
  const url = isGomiLink(link) ? URL.parse(link) : null;
  const action = url?.host.toLowerCase() ?? '';
  const allowed = PARAMETERS.get(action);
  // Windows adds the slash.
  if (!url || !allowed || url.username || url.password || !['', '/'].includes(url.pathname)) {
    throw refusal('it asks for something that a link cannot do');
  }
  if (url.hash) throw refusal('it has a # that is not written as %23');
  const names = [...url.searchParams.keys()];
  if (names.some((name, index) => !allowed.includes(name) || names.indexOf(name) !== index)) {
    throw refusal(`"${action}" takes only ${allowed.join(' and ')}, once`);
  }

  const folder = url.searchParams.get('folder') ?? undefined;
  if (action === 'open' && folder === undefined) throw refusal('it names no folder');
  if (folder !== undefined) checkFolder(folder, platform);
  if (action === 'open') return { folder };

  const request = (url.searchParams.get('text') ?? '').replaceAll(/\r\n?/g, '\n').trim();
  if (!request) throw refusal('it has no text');
  if (request.length > MAX_REQUEST_CHARS) throw refusal(`its text is over ${MAX_REQUEST_CHARS} characters`);
  if (UNSEEN.test(request)) throw refusal('its text holds characters that cannot be seen');
  return folder === undefined ? { request } : { folder, request };
}

function checkFolder(folder: string, platform: NodeJS.Platform): void {
  // Windows signs in to a network share's host as soon as the path is looked at.
  const isLocal = platform === 'win32' ? /^[a-z]:[\\/]/i.test(folder) : path.posix.isAbsolute(folder);
  if (!isLocal || /\p{Cc}/u.test(folder)) throw refusal('its folder is not a full path on this computer');
}

const refusal = (reason: string): Error => new Error(`Gomi IDE cannot open this link: ${reason}. ${USAGE}`);
