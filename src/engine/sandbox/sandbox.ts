import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import type { RequestListener } from 'node:http';
import type { Confinement } from '../../common/run/events.ts';
import type { Install } from '../../platform/install.ts';

export interface SandboxOptions {
  install: Install;
  confinement: Confinement;
  /** The user's folder, and GOMI_HOME. */
  workspace: string;
  home: string;
  /** The private copy, which the sandbox shows at the workspace's path where it can. */
  copy: string;
  /** An empty folder under GOMI_HOME for the sandbox's own files. Closing the sandbox removes it. */
  scratch: string;
  readOnly: boolean;
  /** The client's whole environment. Only an allow-list of it goes in. */
  env: Readonly<Record<string, string>>;
  /** The workspace's ignored folders, relative to it. Those that hold dependencies come through writable overlays. */
  ignoredFolders: readonly string[];
  /** The route's own login, if it has one. */
  login?: Login;
  /** Reachable without asking, as the route's provider is: `host:port`, a host for HTTPS, `*.host` or a URL. */
  providerHosts?: readonly string[];
  /** Decides on any other `host:port` that is not one of the user's package registries. */
  allowHost(hostAndPort: string): Promise<boolean>;
  /** What the user has said so far, by `host:port`. It settles which local ports lead out of the sandbox's `localhost`. */
  answers?: Readonly<Record<string, boolean>>;
  service?: RequestListener;
  /** Makes servers that listen inside reachable on this machine's loopback. */
  publishPorts?: boolean;
}

/** Paths relative to the user's home folder. */
export interface Login {
  /** Visible inside; what the agent changes there is thrown away. */
  config: readonly string[];
  /** Files whose changes are kept, so that refreshed tokens persist. */
  tokens: readonly string[];
}

export interface Launch {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Sandbox {
  confinement: Confinement;
  /** The copy's path, as processes inside see it. */
  cwd: string;
  /** A private writable folder: where the engine puts files for the agent, and where the agent finds them. */
  temp: { outside: string; inside: string };
  /** The base URL, with no final slash, at which processes inside reach `service`. It sees paths without this prefix. */
  serviceUrl: string;
  /** Starts a program in the copy, with pipes. It and all that it starts end with the sandbox, or with the engine. */
  spawn(argv: readonly string[], env?: Record<string, string>): ChildProcessWithoutNullStreams;
  /** How another process, such as a terminal, starts an interactive program in this sandbox. */
  launch(argv: readonly string[]): Launch;
  /** Folders of the copy, relative to it, on which something is mounted. Removing one from outside unmounts it. */
  mountPoints: readonly string[];
  /**
   * Makes the sandbox as new, apart from the copy's files: ends every process but `keep`, which `spawn` returned, waits
   * for that, and empties every private writable place but `<temp>/agent`. False if it cannot be made as new, and must be
   * closed: dependencies or the login have changed, inside or outside, a cache was written to, or `keep` has ended.
   */
  reset(keep: ChildProcess | undefined): Promise<boolean>;
  /** A reset is already sure to fail. */
  isSoiled(): Promise<boolean>;
  /** Ends every process inside and waits for that. The copy stays. Safe to call twice. */
  close(): Promise<void>;
}

/** What each kind of confinement provides. */
export type OpenedSandbox = Omit<Sandbox, 'confinement' | 'close'>;
