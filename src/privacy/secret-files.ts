const SECRET_NAME =
  /^(\.env([.-].+)?|.+\.env|\.envrc|\.dev\.vars|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|service-account.*\.json|.+\.(pem|key|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup))$/i;
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg|kube)\//i;
/** A process's variables and arguments. */
const PROCESS_FILE = /^\/proc\/.+\/(environ|cmdline)$/;
const TEMPLATE = /(^|[.-])(example|sample|template|dist|defaults)([.-]|$)/i;

/** Whether a path, with forward slashes, names a file that usually holds credentials. `.env.example` does not. */
export function isSecretFile(file: string): boolean {
  const name = file.slice(file.lastIndexOf('/') + 1);
  return SECRET_FOLDER.test(file) || PROCESS_FILE.test(file) || (SECRET_NAME.test(name) && !TEMPLATE.test(name));
}
