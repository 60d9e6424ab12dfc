import os from 'node:os';
import { existingPath } from './real-paths.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Names, one by one: a prefix such as `CARGO_` or `NPM_` would let tokens in. */
const ALLOWED = new Set(
  `PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TERM COLORTERM NO_COLOR CI
  SYSTEMROOT WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432
  PROGRAMDATA SYSTEMDRIVE USERNAME HOMEDRIVE HOMEPATH PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS PSMODULEPATH
  CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR
  NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_INSTALL PLAYWRIGHT_BROWSERS_PATH
  NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY COREPACK_NPM_REGISTRY
  PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYTHONPATH PYTHONDONTWRITEBYTECODE
  PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_TRUSTED_HOST PIP_NO_INDEX PIP_DISABLE_PIP_VERSION_CHECK
  UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL
  GOROOT GOPATH GOMODCACHE GOCACHE GOFLAGS GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB GOTOOLCHAIN CGO_ENABLED
  CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE
  JAVA_HOME MAVEN_HOME GRADLE_HOME SDKMAN_DIR ANDROID_HOME DOTNET_ROOT
  RBENV_ROOT RBENV_VERSION GEM_HOME GEM_PATH ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR`.split(/\s+/),
);
const ALLOWED_FAMILY = /^(LC_[A-Z]+|CARGO_REGISTRIES_\w+_INDEX)$/;
/** They name the certificates that the user's tools trust, as behind a company's proxy. */
export const CERTIFICATE_VARIABLES =
  'SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO CARGO_HTTP_CAINFO PIP_CERT'.split(
    ' ',
  );

/** The variables that a sandbox gets, with no user name or password left in any URL. */
export function allowedEnvironment(env: Environment): Record<string, string> {
  const allowed: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries(env)) {
    if (ALLOWED.has(name.toUpperCase()) || ALLOWED_FAMILY.test(name)) allowed[name] = withoutUrlLogins(value);
    else if (CERTIFICATE_VARIABLES.includes(name)) allowed[name] = existingPath(value) ?? value;
  }
  return allowed;
}

export function withoutUrlLogins(text: string): string {
  return text.replace(/:\/\/[^/\s"<]*@/g, '://');
}

export function userHome(env: Environment): string {
  const home = env.HOME || os.homedir();
  return existingPath(home) ?? home;
}
