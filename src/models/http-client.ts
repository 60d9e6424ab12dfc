// Imported on first use, as it is a third of the engine's code. Bundled, `import('undici')` itself would have no names.
export { EnvHttpProxyAgent, fetch, Response } from 'undici';
