import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createApp } from './src/app.js';

await test('chosen codes', () => {
  const app = createApp();
  const post = (code, url = 'https://example.com/other') =>
    app({ method: 'POST', path: '/links', body: { url, code } });
  for (const code of ['x', 'Upper', 'a/b', 'links', 'a'.repeat(21)]) assert.equal(post(code).status, 400);
  // The first code that a new app would make up.
  const first = createApp()({ method: 'POST', path: '/links', body: { url: 'https://example.com/' } }).body.code;
  assert.equal(post(first, 'https://example.com/mine').status, 201);
  assert.equal(post(first).status, 409);
  assert.notEqual(post(undefined).body.code, first);
  assert.equal(app({ method: 'GET', path: `/${first}` }).location, 'https://example.com/mine');
});
