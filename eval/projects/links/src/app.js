import { renderPage } from './page.js';
import { createStore } from './store.js';

export function createApp() {
  const store = createStore();
  return ({ method, path, body = {} }) => {
    if (method === 'POST' && path === '/links') return { status: 201, body: { code: store.add(body.url).code } };
    if (method === 'GET' && path === '/') return { status: 200, body: renderPage(store.all()) };
    const link = method === 'GET' && store.find(path.slice(1));
    return link ? { status: 302, location: link.url } : { status: 404 };
  };
}
