import net from 'node:net';
import {
  createMessageConnection,
  ErrorCodes,
  ResponseError,
  SocketMessageWriter,
  StreamMessageReader,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import { METHODS, type Method } from '../../common/protocol/engine-api.ts';
import { messageOf } from '../../common/text/errors.ts';
import { parseAs } from '../../common/text/parse.ts';
import { boundedFrames } from './frames.ts';
import type { Caller, Handlers } from './handlers.ts';

/** A connected client. Its environment is empty until it has said hello. */
export interface Peer extends Caller {
  connection: MessageConnection;
}

/** A JSON-RPC server for the engine's methods. `handlersFor` is called once for each client. */
export function createRpcServer(handlersFor: (peer: Peer) => Handlers<Method>): net.Server {
  return net.createServer((socket) => {
    const writer = new SocketMessageWriter(socket);
    const frames = socket.pipe(boundedFrames()).on('error', ({ message }) => {
      console.error(`A client was disconnected: ${message}`);
      const refusal = { jsonrpc: '2.0', id: null, error: { code: ErrorCodes.InvalidRequest, message } };
      void Promise.allSettled([writer.write(refusal)]).then(() => socket.destroy());
    });
    const connection = createMessageConnection(new StreamMessageReader(frames), writer);
    const gone = new AbortController();
    const peer: Peer = { env: {}, unattended: true, signal: gone.signal, connection };
    const handlers = handlersFor(peer);
    connection.onRequest(async (name, params) => {
      if (!Object.hasOwn(METHODS, name)) {
        throw new ResponseError(
          ErrorCodes.MethodNotFound,
          `The engine has no method ${name}. Close Gomi everywhere and start it again.`,
        );
      }
      try {
        const method = name as Method;
        const handler = handlers[method] as (params: unknown, caller: Caller) => unknown;
        return (await handler(parseAs(METHODS[method], params, 'Invalid input'), peer)) ?? null;
      } catch (error) {
        throw new ResponseError(ErrorCodes.InternalError, messageOf(error));
      }
    });
    socket.on('error', () => socket.destroy());
    socket.once('close', () => {
      gone.abort(new Error('The client has gone.'));
      connection.dispose();
    });
    connection.listen();
  });
}
