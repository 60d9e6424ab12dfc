import type { z } from 'zod';
import type { Method, METHODS, Result } from '../../common/protocol/engine-api.ts';

/** The client that made a call. */
export interface Caller {
  env: Readonly<Record<string, string>>;
  /** Nobody can answer its questions. */
  unattended: boolean;
  /** Aborts when it disconnects. */
  signal: AbortSignal;
}

export type Parsed<M extends Method> = z.output<(typeof METHODS)[M]>;
type Reply<M extends Method> = Result<M> extends null ? (null extends Result<M> ? void : never) : Result<M>;

/** Implementations of some of the engine's methods. What one throws reaches the user as it is. */
export type Handlers<Names extends Method> = {
  [M in Names]: (params: Parsed<M>, caller: Caller) => Reply<M> | Promise<Reply<M>>;
};
