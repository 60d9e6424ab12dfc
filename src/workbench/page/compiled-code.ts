// Chromium stores a script's compiled code once, right after its second load. At that point it has compiled only what
// the top level calls, and every later start compiles some 8,000 more functions again. If the second load comes in a
// window that has already started, the stored code has them all. So the script is loaded in a frame, where it does nothing.

/** Holds the version of the browser that has the whole code. Another version discards it. */
const STORED_BY = 'gomi.compiledCode';
/** Time to open a file, so that the editor's code is stored too. */
const SETTLE_MS = 4000;

interface ChromiumNavigator {
  userAgentData?: { getHighEntropyValues(hints: string[]): Promise<{ uaFullVersion: string }> };
}

async function loadInFrame(folder: URL): Promise<void> {
  const frame = Object.assign(document.createElement('iframe'), { hidden: true, src: new URL('frame.html', folder) });
  await new Promise((resolve) => document.head.appendChild(frame).addEventListener('load', resolve));
  frame.remove();
}

/** Call once the window has started. `folder` is the address of the workbench's script, less its name. */
export async function keepCompiledCode(folder: URL): Promise<void> {
  const browser = await (navigator as ChromiumNavigator).userAgentData?.getHighEntropyValues(['uaFullVersion']);
  const script = new URL('workbench.js', folder);
  const [load] = performance.getEntriesByName(script.href) as PerformanceResourceTiming[];
  const isFirstLoad = load !== undefined && load.transferSize > load.encodedBodySize && load.encodedBodySize > 0;
  if (!browser || (!isFirstLoad && localStorage.getItem(STORED_BY) === browser.uaFullVersion)) return;
  localStorage.removeItem(STORED_BY);
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  if (!isFirstLoad) {
    // The browser may hold the lesser code by now. A new download makes it count from the first load again.
    await (await fetch(script, { cache: 'reload' })).blob();
    await loadInFrame(folder);
  }
  await loadInFrame(folder);
  localStorage.setItem(STORED_BY, browser.uaFullVersion);
}
