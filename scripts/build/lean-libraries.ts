import type { Plugin } from 'esbuild';

/** Keeps two costly imports that nothing uses out of every program's start. */
export const leanLibraries: Plugin = {
  name: 'lean-libraries',
  setup(build) {
    // Zod's messages in sixty languages. The English ones come another way.
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export {}' }));
    // An `import` of this module reads all that it exports, and its WebSocket then loads a whole HTTP client.
    build.onResolve({ filter: /^(node:)?http$/ }, ({ kind }) =>
      kind === 'import-statement' ? { path: 'http', namespace: 'required' } : undefined,
    );
    build.onLoad({ filter: /^http$/, namespace: 'required' }, () => ({
      contents: "module.exports = process.getBuiltinModule('node:http')",
    }));
  },
};
