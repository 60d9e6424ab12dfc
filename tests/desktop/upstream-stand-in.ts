// A few files at the places that upstream has them, and a `gulp` with upstream's task names and output folders. It is
// written out here, and not taken from the manifest, so that a mistake in the manifest fails the tests.
export const CONFIGURATION = 'src/vs/workbench/services/configuration/browser/configuration.ts';

const ZOOMS = [100, 125, 150, 175, 200, 225, 250];
const PICTURES = [
  ...['code.ico', 'code_70x70.png', 'code_150x150.png'].map((name) => `resources/win32/${name}`),
  ...ZOOMS.flatMap((zoom) => [`resources/win32/inno-big-${zoom}.bmp`, `resources/win32/inno-small-${zoom}.bmp`]),
  'resources/darwin/code.icns',
  'resources/linux/code.png',
  'src/vs/workbench/browser/media/code-icon.svg',
  ...['dark', 'light', 'hcDark', 'hcLight'].map(
    (kind) => `src/vs/workbench/browser/parts/editor/media/letterpress-${kind}.svg`,
  ),
];

const GULP = `
const fs = require('node:fs');
const [, platform, task] = /^vscode-(win32-(?:x64|arm64))(|-min|-inno-updater|-user-setup|-system-setup)$/.exec(process.argv[2]);
const app = '../VSCode-' + platform;
const write = (dir, name, text = '') => (fs.mkdirSync(dir, { recursive: true }), fs.writeFileSync(dir + '/' + name, text));
if (task === '-inno-updater') write(app + '/tools', 'inno_updater.exe');
else if (task.endsWith('-setup')) {
  write('.build/' + platform + '/' + task.slice(1), 'VSCodeSetup.exe', fs.readdirSync(app, { recursive: true }).join('\\n'));
} else {
  fs.rmSync(app, { recursive: true, force: true });
  if (task === '-min') write(app, 'minified');
  for (const name of ['git', 'copilot', 'microsoft-authentication', 'tunnel-forwarding']) {
    write(app + '/resources/app/extensions/' + name, 'package.json');
  }
}`;

export const standInSource = (version: string): Record<string, string> => ({
  ...Object.fromEntries(PICTURES.map((name) => [name, 'their picture'])),
  'package.json': JSON.stringify({ name: 'code-oss-dev', version, scripts: { gulp: 'node gulp.cjs' } }),
  'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: {} }),
  '.npmrc': 'audit=false\nfund=false\nloglevel=silent\nupdate-notifier=false\n',
  'gulp.cjs': GULP,
  'product.json': JSON.stringify({
    nameLong: 'Code - OSS',
    win32x64UserAppId: '{{CC6B787D-37A0-49E8-AE24-8559A032BE0C}',
    licenseFileName: 'LICENSE.txt',
    reportIssueUrl: 'https://upstream.invalid/issues',
    builtInExtensions: [{ name: 'ms-vscode.js-debug' }],
  }),
  [CONFIGURATION]: '\t\tif (environmentService.options?.configurationDefaults) {\n\t\t}\n',
  'build/lib/electron.ts': "export const config = {\n\tcompanyName: 'Microsoft Corporation',\n};\n",
  'build/win32/code.iss': [
    '[Setup]',
    'AppPublisher=Microsoft Corporation',
    ...['Publisher', 'Support', 'Updates'].map((kind) => `App${kind}URL=https://upstream.invalid/`),
    'OutputBaseFilename=VSCodeSetup',
  ].join('\r\n'),
});
