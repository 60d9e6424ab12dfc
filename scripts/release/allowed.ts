// The decisions that `npm run verify:release` enforces. An addition here is a change of policy, and says why.

/** These ask for no more than their notice to be passed on. */
export const ALLOWED_LICENCES: string[] = `0BSD Apache-2.0 blessing BlueOak-1.0.0 BSD-2-Clause BSD-3-Clause CC0-1.0 ISC
  MIT MIT-0 OFL-1.1 Unlicense Zlib`.split(/\s+/);

export const COPYLEFT_EXCEPTIONS: readonly { name: RegExp; licence: string; why: string }[] = [
  { name: /^bun$/, licence: 'MIT AND LGPL-2.0-only AND LGPL-2.1-only', why: 'A separate program, shipped unchanged.' },
  { name: /^jschardet$/, licence: 'LGPL-2.1+', why: 'Code - OSS loads it from its own folder, which can be replaced.' },
  { name: /^lightningcss/, licence: 'MPL-2.0', why: 'Installed with OMP, unchanged, and left out of the packages.' },
  {
    name: /^lib(gcc|stdcxx)$/,
    licence: 'GPL-3.0-only WITH GCC-exception-3.1',
    why: "The shared runtime libraries of conda-forge's Node, unchanged. The release workflow uses a Node without them.",
  },
];

/** Keys of upstream's product.json that stay as they are. */
export const UPSTREAMS_OWN_KEYS: Readonly<Record<string, string>> = {
  builtInExtensions: 'Credits for the debugger. Only the build of upstream fetches from these addresses.',
  defaultChatAgent: 'The workbench does not start without it. The chat that would use it is switched off.',
};

export const ALLOWED_HOSTS: readonly { host: RegExp; why: string }[] = [
  { host: /^(127\.0\.0\.1|(.+\.)?localhost)$/, why: 'This computer.' },
  { host: /(^|\.)(example\.(com|org|net)|invalid)$/, why: 'Reserved for examples.' },
  {
    host: /^(www\.w3\.org|git-lfs\.github\.com|json-schema\.org)$/,
    why: 'The name of a format, which is never fetched.',
  },
  { host: /^open-vsx\.org$/, why: 'The Extensions view, when the user opens it.' },
  {
    host: /^(api\.(openai|anthropic|deepseek|groq)\.com|api\.(mistral|x)\.ai|openrouter\.ai|generativelanguage\.googleapis\.com)$/,
    why: 'Model providers, each reached only by a user who has chosen it.',
  },
  { host: /^(ollama\.com|aider\.chat|cursor\.com)$/, why: 'Shown as the place to get a program, and never fetched.' },
];

/** Settings with which the IDE makes requests that the user has not asked for. */
export const OFF_BY_DEFAULT: readonly string[] = [
  'extensions.autoCheckUpdates',
  'gomi.updates.checkAutomatically',
  'js/ts.tsserver.automaticTypeAcquisition.enabled',
  'json.schemaDownload.enable',
  'npm.fetchOnlinePackageInfo',
  'telemetry.telemetryLevel',
  'workbench.enableExperiments',
  'workbench.settings.enableNaturalLanguageSearch',
];
