import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { sealRelease } from '../../scripts/release/seal.ts';
import { tempDir, type Files } from '../support/files.ts';

/** A release feed on loopback. As on GitHub, a file's address redirects to where it is kept. */
export async function startFeed() {
  const dirs = new Map<string, string>();
  const releases: object[] = [];
  const requests: string[] = [];
  const server = http.createServer(({ url = '' }, response) => {
    requests.push(url);
    const [, kind, tag = '', name = ''] = url.split('/');
    const file = path.join(dirs.get(tag) ?? '/nowhere', name);
    if (kind === 'releases') response.end(JSON.stringify(releases));
    else if (kind === 'download') response.writeHead(302, { Location: `/store/${tag}/${name}` }).end();
    else if (kind === 'store' && fs.existsSync(file)) response.end(fs.readFileSync(file));
    else if (kind === 'page') response.end('<!doctype html>');
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    url: `${origin}/releases`,
    requests,
    /** Seals the files as the release workflow does. Returns the folder that they are served from. */
    async publish(tag: string, files: Files, { draft = false, keys = {} } = {}) {
      const dir = tempDir(files);
      await sealRelease(dir, keys);
      dirs.set(tag, dir);
      const assets = fs.readdirSync(dir).map((name) => ({
        name,
        size: fs.statSync(path.join(dir, name)).size,
        browser_download_url: `${origin}/download/${tag}/${name}`,
      }));
      releases.push({ tag_name: tag, draft, prerelease: true, assets });
      return dir;
    },
  };
}
