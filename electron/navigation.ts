// What a window may load and do. Whatever has the workbench's origin has a shell as the user, so nothing else is shown.
import { isGomiLink } from '../src/platform/gomi-link.ts';

export const WEB_PREFERENCES = {
  contextIsolation: true,
  sandbox: true,
  nodeIntegration: false,
  webviewTag: false,
  // It would download dictionaries.
  spellcheck: false,
} as const;

const PERMISSIONS = new Set([
  'clipboard-read',
  'clipboard-sanitized-write',
  'fullscreen',
  'keyboardLock',
  'notifications',
]);

/** `origin` is the server's, once it is known. Any other scheme could start a program, so it goes nowhere. */
export function destinationOf(address: string, origin: string | undefined): 'window' | 'browser' | 'gomi' | 'nowhere' {
  // An editor that is dragged out of its window starts as a blank page.
  if (address === 'about:blank') return 'window';
  if (isGomiLink(address)) return 'gomi';
  const url = URL.parse(address);
  if (url?.protocol === 'http:' && url.origin === origin) return 'window';
  return url && ['http:', 'https:', 'mailto:'].includes(url.protocol) ? 'browser' : 'nowhere';
}

export const isPermitted = (permission: string, asker: string, origin: string | undefined): boolean =>
  PERMISSIONS.has(permission) && origin !== undefined && URL.parse(asker)?.origin === origin;

/** Code - OSS takes a page that names Electron for its own desktop build, and then misses that build's services. */
export const asBrowser = (userAgent: string): string => userAgent.replace(/ Electron\/\S+/, '');
