import { z } from 'zod';

/** From the engine to the sandbox's first program, one JSON value a line. A door is a socket that the engine listens on. */
export type Order =
  /** Listens on each port of the sandbox's loopback, and passes connections to its door. */
  | { type: 'start'; doors: string; forwards: { port: number; door: string }[]; watchPorts: boolean; places: string[] }
  /** The standard streams are the doors `ID-0`, `ID-1` and `ID-2`. */
  | { type: 'spawn'; id: number; argv: readonly string[]; cwd: string; env: Record<string, string> }
  | { type: 'kill'; id: number; signal: NodeJS.Signals | number }
  /** Ends every process but `keep`, and takes the writable `places` back to how they were at the start. */
  | { type: 'reset'; keep?: number }
  /** Joins a door to a server that listens inside. */
  | { type: 'connect'; port: number; door: string };

/** From inside, so not to be trusted. */
export const reportSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('reset'), fresh: z.boolean() }),
  z.object({ type: z.literal('spawned'), id: z.number() }),
  z.object({ type: z.literal('failed'), id: z.number(), code: z.string() }),
  z.object({ type: z.literal('exited'), id: z.number(), code: z.number().nullable(), signal: z.string().nullable() }),
  z.object({ type: z.literal('listening'), ports: z.array(z.number().int().min(1).max(65_535)) }),
]);
export type Report = z.infer<typeof reportSchema>;

/** Between a terminal and the pseudo-terminal inside, one JSON value a line. Bytes are in base64. */
export type TerminalInput = { input: string } | { columns: number; rows: number; term: string };
export type TerminalOutput = { output: string } | { exit: number };
