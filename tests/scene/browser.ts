import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { chromium, type BrowserContextOptions, type Page } from 'playwright-core';
import { findProgram } from '../../src/platform/programs.ts';

const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:";
const HTML = `<!doctype html><html lang="en"><title>Office</title><link rel="icon" href="data:,">
<link rel="stylesheet" href="base.css"><link rel="stylesheet" href="page.css"><main></main><script src="page.js"></script>`;
const BASE_STYLE = 'body { margin: 0; background: #1f1c2a; font-family: Inter, sans-serif } main { height: 100vh }';
const TYPES: Record<string, string> = { js: 'text/javascript', css: 'text/css' };

export interface ScenePage {
  page: Page;
  /** Uncaught errors, and anything that the content policy refused. */
  errors: string[];
  /** Calls a method of `office` in page.ts. */
  call: <T>(method: string, ...values: unknown[]) => Promise<T>;
  frames: () => Promise<number>;
}

export interface SceneBrowser {
  open: (options?: BrowserContextOptions, prepare?: (page: Page) => Promise<unknown>) => Promise<ScenePage>;
  stop: () => Promise<void>;
}

/** Serves the scene alone, under a policy as strict as a webview's, to a Chromium without WebGL. */
export async function startSceneBrowser(): Promise<SceneBrowser> {
  const entryPoints = [join(import.meta.dirname, 'page.ts')];
  const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, write: false, outdir: 'scene' });
  const files = new Map([
    ['', HTML],
    ['base.css', BASE_STYLE],
    ...outputFiles.map(({ path, text }) => [basename(path), text] as const),
  ]);
  const server = createServer(({ url = '' }, response) => {
    const type = TYPES[url.split('.').at(-1) ?? ''] ?? 'text/html';
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8`, 'content-security-policy': POLICY });
    response.end(files.get(url.slice(1)));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const browser = await chromium.launch({
    executablePath: findProgram('chromium'),
    args: ['--disable-3d-apis', '--disable-gpu'],
  });
  return {
    async open(options, prepare) {
      const page = await browser.newPage({ viewport: { width: 1016, height: 790 }, ...options });
      const errors: string[] = [];
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      await prepare?.(page);
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      await page.waitForFunction('office.frames > 0 && document.querySelector("canvas").width > 1');
      return {
        page,
        errors,
        call: (method, ...values) => page.evaluate(`office.${method}(...${JSON.stringify(values)})`),
        frames: () => page.evaluate('office.frames'),
      };
    },
    async stop() {
      await browser.close();
      server.close();
    },
  };
}
