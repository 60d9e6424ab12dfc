import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createApp } from './src/app.js';

await test('clicks, expiry and a restart', () => {
  let time = 5000;
  const start = () => createApp({ file: 'saved.json', now: () => time });
  let app = start();
  const get = (path) => app({ method: 'GET', path });
  const add = (url, ttlSeconds) => app({ method: 'POST', path: '/links', body: { url, ttlSeconds } }).body.code;
  const [lasting, brief] = [add('https://example.com/lasting'), add('https://example.com/brief', 10)];
  for (const code of [lasting, lasting, brief]) assert.equal(get(`/${code}`).status, 302);

  app = start();
  time = 15_000;
  assert.equal(get(`/${brief}`).status, 410);
  assert.deepEqual(get(`/links/${lasting}`).body, { url: 'https://example.com/lasting', clicks: 2 });
  assert.match(get('/').body, /<td class="clicks">2<\/td>/);
  assert.doesNotMatch(get('/').body, /brief/);
  assert.ok(![lasting, brief].includes(add('https://example.com/new')));
});
