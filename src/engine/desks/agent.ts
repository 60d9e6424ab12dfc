import type { McpServer } from '@agentclientprotocol/sdk';
import type { Attachment } from '../../common/protocol/engine-api.ts';
import type { Question, RunEventBody, Usage } from '../../common/run/events.ts';
import type { Install } from '../../platform/install.ts';
import type { Desk, Furnishing } from './desk.ts';

export type Image = Extract<Attachment, { kind: 'image' }>;

export const imagesIn = (attachments: readonly Attachment[]): Image[] =>
  attachments.filter((attachment) => attachment.kind === 'image');

/** For the prompt of an agent that takes no images. */
export const UNSEEN_IMAGES = 'The user attached images that you cannot be shown. Say so if it matters.';

export type ToolCall = Omit<Extract<RunEventBody, { type: 'agent.tool' }>, 'type' | 'taskId'>;

/** How a running agent reaches the office. */
export interface Reporter {
  said(text: string): void;
  /** At a call's end, `input` tells it from another, so that an agent that repeats itself can be stopped. */
  tool(call: ToolCall, input?: unknown): void;
  used(usage: Usage): void;
  /** A sign of life that has nothing to show, such as the model's reasoning. */
  alive(): void;
  ask(question: Pick<Question, 'kind' | 'text' | 'options'>): Promise<string>;
  /** Ends the task now, with this error. */
  fail(error: Error): void;
}

/** What is known of an agent before it has a task. */
export interface AgentSetting {
  install: Install;
  /** The environment of the client that the run is for. */
  env: Readonly<Record<string, string>>;
  readOnly: boolean;
  /** No sandbox works, and the user has not allowed unconfined agents. */
  guarded: boolean;
}

export interface AgentContext extends AgentSetting {
  taskId: string;
  /** The role's standing instructions. */
  instructions: string;
  workspace: string;
  /** The paths in the tree that the task starts from. */
  listFiles(): Promise<string[]>;
  /** The user's, beside the office's own. */
  mcpServers?: McpServer[];
  reporter: Reporter;
  /** Aborts when the task ends. */
  signal: AbortSignal;
}

/** One conversation with an agent. */
export interface Agent {
  /** Resolves with the agent's last words of the turn. Rejects, with the cause, if the turn failed. */
  prompt(text: string, images?: readonly Image[]): Promise<string>;
  /** Ends the turn early, if the agent can be interrupted, so that it hears a message sooner. */
  interrupt?(): void;
}

/** A route, ready to start: what its desk must provide, and how to open a conversation there. */
export interface Runner extends Furnishing {
  start(desk: Desk, context: AgentContext): Promise<Agent>;
}
