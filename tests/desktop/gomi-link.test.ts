import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseGomiLink } from '../../src/platform/gomi-link.ts';

test.each([
  ['gomi://open?folder=/home/me/my%20app', 'linux', { folder: '/home/me/my app' }],
  ['GOMI://Open/?folder=C%3A%5Cwork%5Capp', 'win32', { folder: 'C:\\work\\app' }],
  ['gomi://request?text=Fix+the%0D%0Alogin', 'linux', { request: 'Fix the\nlogin' }],
  ['gomi://request?folder=/app&text=%3Cb%3E%26', 'darwin', { folder: '/app', request: '<b>&' }],
] as const)('reads %s', (link, platform, expected) => {
  expect(parseGomiLink(link, platform)).toEqual(expected);
});

test.each([
  ['gomi://run?text=x', 'linux', 'cannot do'],
  ['gomi://constructor?text=x', 'linux', 'cannot do'],
  ['gomi://open/etc?folder=/a', 'linux', 'cannot do'],
  ['https://open?folder=/a', 'linux', 'cannot do'],
  ['gomi://request?text=x&start=1', 'linux', 'takes only text and folder'],
  ['gomi://request?text=x&text=y', 'linux', 'once'],
  ['gomi://request?text=fix%20#12', 'linux', '%23'],
  ['gomi://request?text=%20', 'linux', 'no text'],
  ['gomi://request?text=a%E2%80%AEb', 'linux', 'cannot be seen'],
  ['gomi://request?text=a%F3%A0%81%A1', 'linux', 'cannot be seen'],
  ['gomi://open', 'linux', 'no folder'],
  ['gomi://open?folder=--inspect', 'linux', 'full path'],
  ['gomi://open?folder=/a%00', 'linux', 'full path'],
  ['gomi://open?folder=%5C%5Chost%5Cshare', 'win32', 'full path'],
  ['gomi://open?folder=//host/share', 'win32', 'full path'],
] as const)('refuses %s', (link, platform, reason) => {
  expect(() => parseGomiLink(link, platform)).toThrow(reason);
});

test('refuses a request over the limit', () => {
  expect(() => parseGomiLink(`gomi://request?text=${'a'.repeat(200_001)}`)).toThrow('over 200000');
  expect(parseGomiLink(`gomi://request?text=${'%E6%97%A5'.repeat(200_000)}`).request).toHaveLength(200_000);
  expect(() => parseGomiLink(`gomi://open?folder=/${'a'.repeat(2_000_000)}`)).toThrow('over 2000000 characters');
});

test('any visible text and folder come back as they were written', async () => {
  const visible = fc.string({ unit: 'grapheme-composite' });
  await fc.assert(
    fc.property(visible, visible, (text, name) => {
      const query = new URLSearchParams({ text: `a${text}z`, folder: `/${name}` });
      expect(parseGomiLink(`gomi://request?${query}`, 'linux')).toEqual({ request: `a${text}z`, folder: `/${name}` });
    }),
    { seed: 1 },
  );
});

test('any other link gives a folder or a request, or is refused in words', async () => {
  const part = fc.oneof(fc.constantFrom('open', 'request', '?', '&', 'text=', 'folder=/', '%', '/', '@'), fc.string());
  await fc.assert(
    fc.property(fc.array(part), (parts) => {
      let outcome;
      try {
        outcome = Object.keys(parseGomiLink(`gomi://${parts.join('')}`, 'linux')).join();
      } catch (error) {
        outcome = (error as Error).message;
      }
      expect(outcome).toMatch(/^(folder|request|folder,request|Gomi IDE cannot open this link: .*)$/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
