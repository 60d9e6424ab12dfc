// Under `npm run dev` the page is in a plain browser tab, and a WebSocket stands in for the workbench's messages.
const socket = new WebSocket(new URL('host' + location.search, location.href.replace(/^http/, 'ws')));
const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
socket.addEventListener('message', ({ data }: MessageEvent<string>) => window.postMessage(JSON.parse(data)));

Object.assign(window, {
  acquireVsCodeApi: () => ({
    postMessage: (message: unknown) => void opened.then(() => socket.send(JSON.stringify(message))),
    setState() {},
  }),
});
