import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handle } from '../src/api.js';
import { createStore } from '../src/store.js';

await test('adds and lists a task', () => {
  const store = createStore();
  assert.equal(handle(store, 'POST', '/api/tasks', { title: ' Water the plants ' })[0], 201);
  assert.equal(handle(store, 'GET', '/api/tasks')[1][0].title, 'Water the plants');
});

await test('refuses a task with no title', () => {
  assert.equal(handle(createStore(), 'POST', '/api/tasks', { title: ' ' })[0], 400);
});

await test('marks a task as done', () => {
  const store = createStore();
  store.add({ title: 'Water the plants' });
  assert.equal(handle(store, 'POST', '/api/tasks/1/toggle')[1].done, true);
});
