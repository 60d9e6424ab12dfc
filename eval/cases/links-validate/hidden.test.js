import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createApp } from './src/app.js';

await test('only web addresses are taken', () => {
  const post = (url) => createApp()({ method: 'POST', path: '/links', body: { url } });
  for (const url of [
    undefined,
    7,
    '',
    'example.com',
    'javascript:alert(1)',
    'ftp://example.com',
    'http://',
    ['http://a.b'],
  ]) {
    assert.equal(post(url).status, 400);
    assert.ok(post(url).body.error);
  }
  for (const url of ['http://example.com', 'HTTPS://example.com/a?b#c']) assert.equal(post(url).status, 201);
});
