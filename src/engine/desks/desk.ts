import type { ChildProcess } from 'node:child_process';
import type { RequestListener } from 'node:http';
import type { LeftOut, Warning } from '../../common/run/changes.ts';
import type { Agent, AgentContext } from './agent.ts';
import type { Login, Sandbox } from '../sandbox/sandbox.ts';

/** An agent's process that can outlast a task. */
export interface Resident {
  process: ChildProcess;
  /** Opens a new conversation. */
  converse(context: AgentContext): Promise<Agent>;
  /**
   * It has run a command inside its own process, where a background job, a umask or a limit would outlast the
   * conversation, so it gets no other task.
   */
  isSpent(): boolean;
  /** Ends the conversation. */
  forget(): Promise<void>;
  /** Removes what the conversation has left in the process's own folder. Nothing else runs in the sandbox by then. */
  tidy?(): Promise<void>;
}

/** What a route needs of its desk. */
export interface Furnishing {
  login?: Login;
  providerHosts?: readonly string[];
  /** The agent calls these by itself and works without them, so the user is not asked. */
  needlessHosts?: readonly string[];
  /** A process that needs nothing of a task, so that it can start ahead of one and stay for the next with this key. */
  resident?: { key: string; start(sandbox: Sandbox): Promise<Resident> };
}

export interface DeskPlan extends Furnishing {
  tree: string;
  readOnly?: boolean;
  /** The user is trying the proposal, so servers that listen inside can be reached from this machine. */
  trial?: boolean;
}

export interface DeskRequest extends DeskPlan {
  runId: string;
  /** Whom a question about the network is from. Missing for a check or a trial. */
  taskId?: string;
}

/** A private copy of a tree, in a sandbox, for one piece of work. Disposing of it ends every process of that work. */
export interface Desk extends AsyncDisposable {
  /** The tree that the copy started from. */
  tree: string;
  /** The copy, as the engine sees it. */
  dir: string;
  sandbox: Sandbox;
  /** Answers the requests to the sandbox's `serviceUrl` whose path starts with `prefix`. */
  serve(prefix: string, listener: RequestListener): void;
  /** A new conversation with the resident. */
  converse(context: AgentContext): Promise<Agent>;
  /** The work has ended well. Ends all that it started, and keeps the resident if the desk can be made as new. */
  vacate(): Promise<void>;
  /** The copy as it is now. */
  collect(): Promise<{ tree: string; leftOut: LeftOut[]; warnings: Warning[] }>;
}
