// A service worker claims only the pages that have loaded when it starts. One that was loading then must ask.
const workers = navigator.serviceWorker;
void workers?.ready.then(({ active }) => workers.controller ?? active.postMessage({ channel: 'claim' }));
