// The lint rules, and which folder may import which. docs/architecture.md says what each folder is for.
import { defineConfig, type OxlintOverride } from 'oxlint';

/** The folders of `src`, and the others that each may import. */
const FOLDERS: Record<string, string[]> = {
  common: [],
  merge: [],
  platform: ['common'],
  privacy: ['common', 'platform'],
  settings: ['common', 'platform'],
  models: ['common', 'platform', 'settings'],
  updates: ['common', 'platform'],
  engine: ['common', 'platform', 'privacy', 'settings', 'models', 'merge'],
  client: ['common', 'platform'],
  bridge: ['common', 'platform', 'privacy', 'settings', 'models', 'merge'],
  workbench: ['common', 'platform'],
  extension: ['common', 'platform', 'privacy', 'settings', 'updates', 'client', 'bridge'],
  cli: ['common', 'platform', 'privacy', 'settings', 'client', 'bridge', 'workbench'],
  webview: ['common'],
  demo: ['common'],
};

/** The folders of `src/engine`, from a request's way in to the disk. Each may import only those after it. */
const ENGINE =
  `handlers set-up orchestrator tasks review agents relay checks desks sandbox memory changes policy server log
  secrets files`.split(/\s+/);

function restricted(folder: string, inner = '', above: readonly string[] = []): OxlintOverride {
  const outside = Object.keys(FOLDERS).filter((other) => other !== folder && !FOLDERS[folder]?.includes(other));
  const regex = `^(\\.\\./)+(${[...outside, ...above].join('|')})/`;
  const patterns = [{ regex, message: 'It goes against the layers in oxlint.config.ts.' }];
  // A bridge method is handed the editor's API, so it needs the types.
  const paths = folder === 'extension' ? [] : [{ name: 'vscode', allowTypeImports: folder === 'bridge' }];
  return {
    files: [`src/${folder}/${inner}**`],
    rules: { 'no-restricted-imports': ['error', { paths, patterns }] },
  };
}

/** A later one takes the place of an earlier one for the same file. */
const LAYERS: OxlintOverride[] = [
  ...Object.keys(FOLDERS).map((folder) => restricted(folder)),
  ...ENGINE.map((folder, at) => restricted('engine', `${folder}/`, ENGINE.slice(0, at))),
];

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'react'],
  categories: { correctness: 'error' },
  rules: {
    eqeqeq: 'error',
    'typescript/unbound-method': 'off',
    'react/rules-of-hooks': 'error',
    'react/no-danger': 'error',
  },
  overrides: [
    ...LAYERS,
    {
      files: ['src/**', 'electron/**', 'scripts/**/*.ts'],
      rules: {
        'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
        'typescript/no-explicit-any': 'error',
        'typescript/no-non-null-assertion': 'error',
        'typescript/no-unsafe-assignment': 'error',
        'typescript/no-unsafe-member-access': 'error',
        'typescript/no-unsafe-argument': 'error',
        'typescript/no-unsafe-return': 'error',
        'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      },
    },
  ],
});
