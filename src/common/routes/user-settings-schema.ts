// The user's settings.json and the machine's policy.json. docs/settings.md and docs/policy.md list the same fields.
import { z } from 'zod';

/** An object that names a mistyped field, beside the ones that it could have been. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `there is no setting "${issue.keys.join('" or "')}". The settings here are ${Object.keys(shape).join(', ')}`
        : undefined,
  });
}

const words = z.array(z.string().min(1)).max(1000);
const variables = z.record(z.string(), z.string());

export const httpUrlSchema = z
  .url({ protocol: /^https?$/, error: 'it must be an http or https URL, such as https://api.example.com/v1' })
  .refine((text) => !URL_LOGIN.test(text), 'it must not hold a user name or password');
const URL_LOGIN = /^[^/]*\/\/[^/?#]*@/;

const pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'it is not a regular expression');

export const nameSchema = z.string().regex(/^[a-z0-9][\w-]{0,63}$/i, 'a name is up to 64 letters, digits and dashes');

export const routeOptionsSchema = section({
  title: z.string().trim().min(1).max(60).describe('Its name in the office.'),
  runner: z.enum(['omp', 'acp', 'command', 'model']).describe('What drives it.'),
  api: z.enum(['openai', 'ollama']).describe("The endpoint's protocol."),
  endpoint: httpUrlSchema.describe("The API's base URL."),
  model: z.string().trim().min(1).max(500).describe("The model's name."),
  keyVariable: z.string().min(1).describe("The variable that holds the endpoint's key, if it is not stored."),
  contextTokens: z.int().min(1024).describe("The most that the model's context may hold."),
  concurrency: z.int().min(1).max(64).describe('Tasks at once on this route.'),
  command: words.min(1).describe('The program and its arguments.'),
  modelArgs: words.describe('Arguments to add when a model is set.'),
  readOnlyArgs: words.describe('Arguments to add for a role that only reads.'),
  output: z.enum(['text', 'stream-json']).describe('What the command prints.'),
  failsOn: pattern.describe('A line of output that means failure, whatever the exit status.'),
  recoversOn: pattern.describe('A later line that takes such a failure back.'),
  env: variables.describe('Variables to set for the program.'),
  passEnv: words.describe('Variables of yours that the program gets.'),
  hosts: words.describe('Hosts that it may reach without asking.'),
  login: section({ config: words.default([]), tokens: words.default([]) }).describe(
    'Files of your home folder that it sees. Changes to `tokens` are kept.',
  ),
  litter: words.describe('Files that it leaves at the top of the copy, and that are no part of its work.'),
}).partial();

const mcpServerSchema = section({
  command: words.min(1).describe('A server on standard input and output. It runs in the sandbox.'),
  env: variables.describe('Variables to set for the command.'),
  passEnv: words.describe('Variables of yours that the command gets.'),
  url: httpUrlSchema.describe('A server over HTTP.'),
  headers: variables.describe('Headers for the URL. ${NAME} stands for a variable. Agents never see them.'),
})
  .partial()
  .refine(({ command, url }) => !command !== !url, 'give either a command or a url');

const limit = (meaning: string): z.ZodOptional<z.ZodNullable<z.ZodNumber>> =>
  z.number().positive().nullable().optional().describe(`${meaning} Null for no limit.`);

const runLimits = {
  tokens: limit('Tokens sent and received.'),
  costUsd: limit('US dollars, where the route reports its cost.'),
  minutes: limit('Minutes of work.'),
  repeatedToolCalls: limit('Repeats of a tool call with no edit in between.'),
};
const limitsSchema = section({
  task: section({ ...runLimits, silentMinutes: limit('Minutes without a sign of life.') }).prefault({}),
  run: section(runLimits).prefault({}),
}).prefault({});

/** Both lists go from the strictest to the loosest. */
export const policySchema = z.enum(['demo-only', 'trusted-workspaces', 'allow-all']);
export const planApprovalSchema = z.enum(['always', 'multi-task', 'never']);

const transportsSchema = section({
  cli: z.boolean().optional().describe('Routes that start a program. Unset, it is off until you connect one.'),
  http: z.boolean().optional().describe("Routes that call a model's API. Unset, it is off until you connect one."),
}).prefault({});

export const userSettingsSchema = section({
  $schema: z.string().optional(),
  policy: policySchema.default('trusted-workspaces').describe('Where routes other than the demo may run.'),
  transports: transportsSchema,
  planApproval: planApprovalSchema.default('multi-task').describe('Which plans wait for you before work starts.'),
  defaultRoute: nameSchema.optional().describe('The route of members who have none of their own.'),
  routes: z.record(nameSchema, routeOptionsSchema).default({}).describe('Changes to built-in routes, and your own.'),
  limits: limitsSchema,
  mcpServers: z.record(nameSchema, mcpServerSchema).default({}).describe('MCP servers that workers may use.'),
  contextProxy: httpUrlSchema.optional().describe('A running billion-context proxy, for all model traffic.'),
  memory: section({
    strict: z.boolean().default(false).describe('Store no code in notes, and use no remote embeddings.'),
    retention: section({
      days: z.int().positive().default(90).describe('How long a note that is not pinned is kept.'),
      count: z.int().positive().default(2000).describe('How many such notes a workspace keeps.'),
    }).prefault({}),
    embeddings: section({
      enabled: z.boolean().default(false).describe("Add a model's embeddings to the search."),
      provider: z.enum(['openai-compatible', 'ollama-embeddings']).default('openai-compatible'),
      endpoint: httpUrlSchema.optional(),
      model: z.string().trim().min(1).optional(),
    }).prefault({}),
  }).prefault({}),
});

/** Each field can only forbid. One that is missing leaves the choice to the user. */
export const machinePolicySchema = section({
  routes: words.optional(),
  endpoints: z.array(httpUrlSchema).optional(),
  models: words.optional(),
  mcpServers: z.boolean().optional(),
  allowUnconfined: z.boolean().optional(),
  policy: policySchema.optional(),
  planApproval: planApprovalSchema.optional(),
  transports: transportsSchema,
  limits: limitsSchema,
  strictMemory: z.boolean().optional(),
});
