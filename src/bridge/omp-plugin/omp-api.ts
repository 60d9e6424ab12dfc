// The part of OMP's extension API that the plugin uses, as of OMP 18.2.

export interface Ui {
  select(title: string, options: string[], dialog?: { signal?: AbortSignal }): Promise<string | undefined>;
  input(title: string, placeholder?: string, dialog?: { signal?: AbortSignal }): Promise<string | undefined>;
  notify(message: string, type?: 'info' | 'warning' | 'error'): void;
  setStatus(key: string, text: string | undefined): void;
  /** The message that the user is writing. */
  getEditorText(): string;
  custom(
    create: (
      screen: { requestRender(): void },
      theme: unknown,
      keys: { matches(key: string, action: string): boolean },
      done: () => void,
    ) => { render(columns: number): string[]; handleInput(key: string): void; invalidate(): void },
    dialog: { signal: AbortSignal },
  ): Promise<void>;
}

export interface Part {
  type: string;
  text?: string;
  name?: string;
  arguments?: unknown;
}

export interface Message {
  role?: string;
  customType?: string;
  content?: string | Part[];
  details?: unknown;
  display?: boolean;
  attribution?: string;
  timestamp?: number;
}

/** A line of the conversation's log. A custom message has its fields here, any other in `message`. */
export interface Entry extends Omit<Message, 'timestamp'> {
  type: string;
  message?: Message;
}

export interface Model {
  id: string;
  provider: string;
  api: string;
  baseUrl: string;
}

export interface Context {
  ui: Ui;
  hasUI: boolean;
  cwd: string;
  model?: Model;
  modelRegistry: { getAll(): Model[]; find(provider: string, id: string): Model | undefined };
  sessionManager: { getBranch(): Entry[]; getCwd(): string };
  abort(): void;
}

export type Input = Record<string, unknown>;

export interface ToolCall {
  toolName: string;
  toolCallId: string;
  input: Input;
}

interface Events {
  session_start: [object, void];
  session_switch: [object, void];
  session_shutdown: [object, void];
  before_agent_start: [{ systemPrompt: string[] }, { message?: Message; systemPrompt?: string[] }];
  before_provider_request: [object, object];
  agent_end: [object, void];
  context: [{ messages: Message[] }, { messages: Message[] }];
  tool_call: [ToolCall, { block: true; reason: string } | { input: Input }];
  tool_result: [ToolCall & { content: Part[]; details?: unknown }, { content: Part[] }];
}

export type On = <Name extends keyof Events>(
  name: Name,
  handler: (event: Events[Name][0], context: Context) => Maybe<Events[Name][1] | undefined>,
) => void;
type Maybe<Value> = Value | Promise<Value>;

/** The seam through which OMP lets an editor write its files. */
export interface FileWriter {
  capabilities: { writeTextFile: true };
  writeTextFile(file: { path: string; content: string }): Promise<void>;
}

interface Session {
  sessionManager: unknown;
  clientBridge?: unknown;
  setClientBridge(writer: FileWriter): void;
  settings: { override(key: string, value: unknown): void };
}

export interface Omp {
  on: On;
  pi: { AgentRegistry?: { global(): { list(): { session: Session | null }[] } } };
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    loadMode: 'essential';
    approval: 'read';
    execute(id: string, input: Input, signal: AbortSignal | undefined, update: unknown, context: Context): unknown;
  }): void;
  registerCommand(
    name: string,
    command: { description: string; handler(args: string, context: Context): Promise<void> },
  ): void;
  registerProvider(name: string, provider: object): void;
  setModel(model: Model): Promise<boolean>;
  sendMessage(message: Message, options: { deliverAs: 'nextTurn' }): void;
  getActiveTools(): string[];
  setActiveTools(names: string[]): Promise<void>;
}
