// The built product, less what never runs. The packages, and the tests of the window, are made from this.
import { constants, globSync } from 'node:fs';
import { copyFile, mkdir, readdir } from 'node:fs/promises';
import path from 'node:path';
import { dist } from '../repository.ts';

const OMP = 'runtime/omp/node_modules';
const CODE = 'code-oss/node_modules';

/** Each pattern must match, so that an upgrade which moves something is noticed. */
const UNUSED = [
  // Telemetry, which the overlay cuts off, and what only upstream's agent host loads.
  `${CODE}/{@microsoft,ssh2,zod}`,
  // Diagrams and formulas in upstream's chat. The Markdown preview has its own copies.
  'code-oss/extensions/mermaid-markdown-features/chat-webview-out',
  `${CODE}/katex`,
  // The editor has no queries for these grammars.
  `${CODE}/@vscode/tree-sitter-wasm/wasm/tree-sitter-{c-sharp,cpp,go,java,php,python,ruby,rust}.wasm`,
  // The command-line compiler. The editor runs the language server.
  'code-oss/extensions/node_modules/typescript/lib/_tsc.js',
  'code-oss/out/nls.metadata.json',
  // Second copies: the page loads each of these packages as one script.
  `${CODE}/{@xterm/*,jschardet}/src`,
  `${CODE}/opentype.js`,
  // OMP's bundle holds its own copy of these.
  `${OMP}/{@tailwindcss,@types,chart.js,lightningcss*,react-dom,tailwindcss}`,
  `${OMP}/@opentelemetry/*/build/esnext`,
  `${OMP}/@oh-my-pi/*/{CHANGELOG.md,examples}`,
  // The protocol files and the bundle for browsers, of the library that drives one.
  `${OMP}/{devtools-protocol/json,puppeteer-core/src,chromium-bidi/lib/iife}`,
  ...(process.platform === 'win32' ? [] : [`${CODE}/@vscode/windows-*`, `${CODE}/node-pty/{deps,third_party}`]),
];

/** Source maps, debug symbols and stamps; and OMP's add-on for newer processors, as it falls back to the other one. */
const UNUSED_FILE = /\.([cm]?[jt]s|css)\.map$|\.pdb$|\/\.built-from$|\/\.package-lock\.json$|-modern\.node$/;
/** Those of the editor's TypeScript are its standard library, and OMP's sources embed some of theirs as text. */
const UNUSED_DECLARATION = new RegExp(`^(${CODE}|${OMP})/(?!@oh-my-pi/[^/]+/src/).*\\.d\\.[cm]?ts$`);

export async function copyTrimmed(to: string): Promise<void> {
  const unused = new Set(
    UNUSED.flatMap((pattern) => {
      const matches = globSync(pattern, { cwd: dist.root });
      if (matches.length === 0) throw new Error(`The build has no ${pattern}. Update ${import.meta.filename}.`);
      return matches.map((name) => name.replaceAll(path.sep, '/'));
    }),
  );

  async function copy(dir: string): Promise<void> {
    const entries = await readdir(path.join(dist.root, dir), { withFileTypes: true });
    await Promise.all(
      entries.map(async (entry) => {
        const name = path.posix.join(dir, entry.name);
        if (unused.has(name) || UNUSED_FILE.test(name) || UNUSED_DECLARATION.test(name)) return;
        if (entry.isDirectory()) return copy(name);
        const [source, target] = [path.join(dist.root, name), path.join(to, name)];
        await mkdir(path.dirname(target), { recursive: true });
        await copyFile(source, target, constants.COPYFILE_FICLONE);
      }),
    );
  }
  await copy('');
}
