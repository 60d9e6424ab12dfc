/** Answers one API request with a status and a JSON body. */
export function handle(store, method, path, body) {
  if (method === 'GET' && path === '/api/tasks') {
    return [200, store.list()];
  }
  if (method === 'POST' && path === '/api/tasks') {
    const title = typeof body?.title === 'string' ? body.title.trim() : '';
    if (!title) return [400, { error: 'A task needs a title.' }];
    return [201, store.add({ title })];
  }
  const id = path.match(/^\/api\/tasks\/(\d+)\/toggle$/)?.[1];
  const task = method === 'POST' && store.toggle(Number(id));
  return task ? [200, task] : [404, { error: 'Not found.' }];
}
