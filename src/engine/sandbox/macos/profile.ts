// The rules of a sandbox on macOS, in the language of sandbox-exec. Of two rules that match, the later one wins.

export interface Access {
  readable: readonly string[];
  writable: readonly string[];
  /** Out of reach even where they lie in a system folder, apart from what is named above. */
  hidden: readonly string[];
  /** Files with credentials among the readable ones. */
  secrets: readonly string[];
  /** Ports of this machine on which the user's own programs listen. */
  closedPorts: readonly number[];
}

const SYSTEM = `/System /Library/Apple /Library/Developer /Library/Fonts /Library/Frameworks /Library/Java /Library/Perl
  /Library/Preferences /Library/Python /Library/Ruby /Applications /usr /bin /sbin /opt /nix/store /private/etc
  /private/var/db/dyld /private/var/db/timezone /private/var/select`.split(/\s+/);
/** The first is a second path to every file of the user's. */
const HIDDEN_IN_SYSTEM = ['/System/Volumes/Data', '/private/etc/ssh', '/opt/homebrew/var', '/usr/local/var'];
const DEVICES = ['null', 'zero', 'random', 'urandom', 'tty', 'ptmx', 'dtracehelper'].map((name) => `/dev/${name}`);

/** Users and groups, logging, file events and certificate checks. Not the keychain, the clipboard or Launch Services. */
const SERVICES =
  `system.opendirectoryd.libinfo system.opendirectoryd.membership system.notification_center system.logger
  logd bsd.dirhelper FSEvents trustd.agent PowerManagement.control`.split(/\s+/);
/** Not `kern.procargs2`, which gives the environment of any process of the user's. */
const KERNEL_FACTS = `hw. machdep.cpu. kern.os kern.max kern.proc. kern.argmax kern.hostname kern.version kern.ngroups
  kern.boottime kern.usrstack kern.secure_kernel kern.tcsm_ sysctl.proc_ vm.loadavg net.routetable.`.split(/\s+/);

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
const each = (filter: string, values: readonly string[]): string[] =>
  values.map((value) => `(${filter} ${quoted(value)})`);

/** With no filter a rule would match everything, so then there is no rule. */
function rule(head: string, filters: readonly string[]): string[] {
  return filters.length > 0 ? [`(${[head, ...filters].join('\n  ')})`] : [];
}

export function seatbeltProfile({ readable, writable, hidden, secrets, closedPorts }: Access): string {
  const own = each('subpath', writable);
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork pseudo-tty ipc-posix-sem ipc-posix-shm iokit-get-properties)',
    '(allow signal process-info* (target same-sandbox))',
    ...rule('allow sysctl-read', each('sysctl-name-prefix', KERNEL_FACTS)),
    ...rule(
      'allow mach-lookup',
      each(
        'global-name',
        SERVICES.map((name) => `com.apple.${name}`),
      ),
    ),

    // Resolving a path takes a look at each folder above it.
    '(allow file-read-metadata)',
    ...rule('allow file-read*', ['(literal "/")', ...each('subpath', SYSTEM)]),
    // A rule for one operation outranks one with a wildcard, whatever their order, so all of these have the wildcard.
    ...rule('deny file-read*', each('subpath', [...HIDDEN_IN_SYSTEM, ...hidden])),
    ...rule('allow file-read*', each('subpath', readable)),
    ...rule('allow file-read* file-write*', own),
    ...rule('deny file-read*', each('literal', secrets)),
    ...rule('allow file-read* file-write* file-ioctl', [...each('literal', DEVICES), '(subpath "/dev/fd")']),
    // Only terminals that were opened inside can be read or written by name.
    '(allow file-read* file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
    '(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))',

    '(allow system-socket (socket-domain AF_UNIX))',
    ...rule(
      'allow network-bind',
      own.map((folder) => `(local unix-socket ${folder})`),
    ),
    ...rule(
      'allow network-outbound',
      own.map((folder) => `(remote unix-socket ${folder})`),
    ),
    '(allow network-bind network-inbound (local ip "*:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...rule(
      'deny network-outbound',
      closedPorts.map((port) => `(remote ip "localhost:${port}")`),
    ),
    '',
  ].join('\n');
}
