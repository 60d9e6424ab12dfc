import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createApp } from '../src/app.js';

await test('a new link redirects', () => {
  const app = createApp();
  const { body } = app({ method: 'POST', path: '/links', body: { url: 'https://example.com/' } });
  assert.deepEqual(app({ method: 'GET', path: `/${body.code}` }), { status: 302, location: 'https://example.com/' });
});
