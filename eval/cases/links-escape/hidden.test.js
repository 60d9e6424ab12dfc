import assert from 'node:assert/strict';
import { test } from 'node:test';
import { renderPage } from './src/page.js';

await test('an address stays text', () => {
  const page = renderPage([{ code: 'a', url: 'https://example.com/?a=1&b="><script>alert(1)</script>' }]);
  assert.doesNotMatch(page, /<script>|b=">/);
  assert.match(page, /example\.com\/\?a=1&(amp|#38|#x26);b=/);
});
