import type { RequestListener } from 'node:http';
import type { LeftOut, Warning } from '../../common/changes.ts';
import type { Login, Sandbox } from '../sandbox/sandbox.ts';

export interface DeskRequest {
  runId: string;
  /** Whom a question about the network is from. Missing for a check or a trial. */
  taskId?: string;
  tree: string;
  readOnly?: boolean;
  login?: Login;
  providerHosts?: readonly string[];
  /** Answers at the sandbox's `serviceUrl`. */
  service?: RequestListener;
  /** The user is trying the proposal, so servers that listen inside can be reached from this machine. */
  trial?: boolean;
}

/** A private copy of a tree, in a sandbox. Disposing of it ends every process that was started there. */
export interface Desk extends AsyncDisposable {
  /** The tree that the copy started from. */
  tree: string;
  sandbox: Sandbox;
  /** The copy as it is now. */
  collect(): Promise<{ tree: string; leftOut: LeftOut[]; warnings: Warning[] }>;
}
