import { createRequire } from 'node:module';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { dist } from '../../scripts/repository.ts';

/** A packed extension, `made-up.NAME`, whose `activate(context)` has the given body. */
export async function vsix(name: string, activate: string) {
  const { ZipFile } = createRequire(path.join(dist.codeOss, 'package.json'))('yazl');
  const manifest = {
    name,
    publisher: 'made-up',
    version: '1.0.0',
    engines: { vscode: '^1.90.0' },
    main: 'main.js',
    activationEvents: ['*'],
  };
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(JSON.stringify(manifest)), 'extension/package.json');
  zip.addBuffer(
    Buffer.from(`const vscode = require('vscode');\nexports.activate = async (context) => {${activate}};`),
    'extension/main.js',
  );
  zip.end();
  return { manifest, bytes: await buffer(zip.outputStream) };
}
