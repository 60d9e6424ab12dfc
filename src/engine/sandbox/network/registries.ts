// Which package registries the user's tools are set to, and those settings without their credentials.
import fs from 'node:fs';
import path from 'node:path';
import { userHome, withoutUrlLogins, type Environment } from '../environment.ts';
import { isWithin, existingPath } from '../real-paths.ts';

interface Tool {
  /** Where the tool goes unless it is told otherwise. */
  defaults: string;
  /** Variables and settings that take the defaults' place. */
  replacing: RegExp;
  /** Variables that name a registry. */
  variables?: RegExp;
  /** From the home folder, from `/`, or with `./` from the workspace. `$NAME` is a variable. */
  files: string;
  /** The part of a file that says where packages come from. Nothing else is kept, as it may be a credential. */
  keep: (text: string) => string;
}

const TOOLS: Tool[] = [
  {
    defaults: 'registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com',
    replacing: /^(npm_config_)?registry\s*=/im,
    variables: /^((npm_config|yarn|bun_config|corepack_npm)_registry|yarn_npm_registry_server)$/i,
    files: '.npmrc .yarnrc .yarnrc.yml ./.npmrc ./.yarnrc ./.yarnrc.yml /etc/npmrc /usr/local/etc/npmrc',
    keep: settings(/^("?(@[\w.-]+:)?registry"?[\s=]|npmRegistryServer:|(ignore-scripts|legacy-peer-deps)\s*=)/),
  },
  {
    defaults: 'pypi.org files.pythonhosted.org',
    replacing: /^(pip_)?index[-_]url\s*[=:]/im,
    variables: /^(PIP_(EXTRA_)?INDEX_URL|PIP_FIND_LINKS)$/,
    files:
      '.pip/pip.conf .config/pip/pip.conf Library/Application%20Support/pip/pip.conf /etc/pip.conf /etc/xdg/pip/pip.conf',
    keep: settings(/^((extra[-_])?index[-_]url|trusted[-_]host|find[-_]links)\s*[=:]/, /^\[(global|install)\]/),
  },
  {
    defaults: '',
    replacing: /$^/,
    variables: /^UV_((EXTRA_)?INDEX(_URL)?|DEFAULT_INDEX)$/,
    files: '.config/uv/uv.toml ./uv.toml /etc/uv/uv.toml',
    keep: settings(/^(index-url|name|url|default|explicit)\s*=/, /^\[(\[index\]|pip)\]/),
  },
  {
    defaults: 'proxy.golang.org sum.golang.org',
    replacing: /^GOPROXY=/m,
    variables: /^GOPROXY$/,
    files: '.config/go/env Library/Application%20Support/go/env',
    keep: settings(/^GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|FLAGS)=/),
  },
  {
    defaults: 'index.crates.io static.crates.io',
    replacing: /^replace-with\s*=/m,
    variables: /^CARGO_REGISTRIES_\w+_INDEX$/,
    files: '.cargo/config.toml $CARGO_HOME/config.toml ./.cargo/config.toml',
    keep: settings(/^(replace-with|registry|index|directory)\s*=/, /^\[(source|registries)\./),
  },
  {
    defaults: 'repo.maven.apache.org repo1.maven.org',
    replacing: /<mirrorOf>(\*|central)</,
    files: '.m2/settings.xml',
    keep: (text) =>
      `<settings>${/<mirrors>.*?<\/mirrors>/s.exec(text.replace(/<!--.*?-->/gs, ''))?.[0] ?? ''}</settings>\n`,
  },
  {
    defaults: 'rubygems.org index.rubygems.org',
    replacing: /^BUNDLE_MIRROR__/m,
    files: '.bundle/config',
    keep: settings(/^BUNDLE_MIRROR__/),
  },
];

/** These are hosts that a registry sends its clients on to. */
const DOWNLOADS: Record<string, string> = {
  'pypi.org': 'files.pythonhosted.org',
  'proxy.golang.org': 'sum.golang.org',
};
const MAX_FILE_BYTES = 1 << 20;

/** Keeps the lines that start with `key`, from the top of the file and from sections that match. Suits INI, TOML and YAML. */
function settings(key: RegExp, section?: RegExp): Tool['keep'] {
  return (text) => {
    let inSection = true;
    let continues = false;
    const isKept = (line: string): boolean => {
      if (line.startsWith('[')) return (inSection = section?.test(line) ?? false);
      // pip takes a list as indented lines.
      if (continues && /^\s+(https?:\/\/\S+|[\w.-]+(:\d+)?)$/.test(line)) return true;
      return (continues = inSection && key.test(section ? line.trimStart() : line));
    };
    return text
      .split(/\r?\n/)
      .map((line) => line.trimEnd())
      .filter(isKept)
      .map((line) => `${line}\n`)
      .join('');
  };
}

export interface Registries {
  /** URLs and hosts. */
  places: string[];
  /** The settings files outside the workspace, by path, as a sandbox may see them. */
  files: Map<string, string>;
}

/** Reads the workspace itself, never a copy, in which an agent could name any host as a registry. */
export function findRegistries(env: Environment, workspace: string): Registries {
  const found: Registries = { places: [], files: new Map() };
  for (const { defaults, replacing, variables, files, keep } of TOOLS) {
    let text = Object.entries(env)
      .map(([name, value]) => (value && variables?.test(name) ? `${name}=${withoutUrlLogins(value)}\n` : ''))
      .join('');
    for (const name of files.split(' ')) {
      const spelled = decodeURI(name).replace(/^\$(\w+)/, (whole, variable: string) => env[variable] || whole);
      const file = path.resolve(name.startsWith('./') ? workspace : userHome(env), spelled);
      const original = readSettings(file);
      if (original === undefined) continue;
      const kept = withoutUrlLogins(keep(original));
      if (!isWithin(file, workspace)) found.files.set(file, kept);
      text += kept;
    }
    const urls = text.match(/https?:\/\/[^\s"',|<]+/g) ?? [];
    found.places.push(...urls, ...urls.flatMap((url) => DOWNLOADS[URL.parse(url)?.host ?? ''] ?? []));
    if (defaults && !replacing.test(text)) found.places.push(...defaults.split(' '));
  }
  return found;
}

function readSettings(file: string): string | undefined {
  try {
    const stats = existingPath(file) && fs.statSync(file);
    return stats && stats.isFile() && stats.size <= MAX_FILE_BYTES
      ? new TextDecoder().decode(fs.readFileSync(file))
      : undefined;
  } catch {
    // What this user cannot read, the user's tools cannot either.
    return undefined;
  }
}

/** Writes the files that lie in the home folder into the sandbox's. Returns the path of a stand-in for each file. */
export function lendSettings(
  { files }: Registries,
  folders: { user: string; home: string; others: string },
): Map<string, string> {
  const standIns = new Map<string, string>();
  for (const [file, text] of files) {
    const standIn = isWithin(file, folders.user)
      ? path.join(folders.home, path.relative(folders.user, file))
      : path.join(folders.others, `settings-${standIns.size}`);
    fs.mkdirSync(path.dirname(standIn), { recursive: true });
    fs.writeFileSync(standIn, text);
    standIns.set(existingPath(file) ?? file, standIn);
  }
  return standIns;
}
