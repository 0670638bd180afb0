import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';

interface Connection {
  response: ServerResponse | undefined;
  /** It has carried a request since it was last considered for closing. */
  isUsed: boolean;
}

const LINGER_MS = 2000;

/** For a refused body that may still be coming. Were the connection closed at once, its sender would often not hear why. */
export function hangUpSoon(request: IncomingMessage): void {
  setTimeout(() => request.complete || request.socket?.destroy(), LINGER_MS).unref();
}

/**
 * Keeps connections that do nothing from using up the process's files and memory. One is closed when its other end has
 * been silent for `silenceMs`, or to make room for a new one once there are `most`.
 */
export function guardConnections(server: Server, { most, silenceMs }: { most: number; silenceMs: number }): void {
  const open = new Map<Socket, Connection>();

  function closeOne(): void {
    // One that is spared goes to the back, where this loop meets it again. The newest is never spared.
    for (const [socket, connection] of open) {
      open.delete(socket);
      if (!connection.isUsed && !isOwedAnswer(socket, connection)) return void socket.destroy();
      connection.isUsed = false;
      open.set(socket, connection);
    }
  }

  server.on('connection', (socket: Socket) => {
    open.set(socket, { response: undefined, isUsed: false });
    socket.on('close', () => open.delete(socket));
    if (open.size > most) closeOne();
  });
  server.on('request', ({ socket }, response) => {
    const connection = open.get(socket);
    if (!connection) return;
    connection.response = response;
    connection.isUsed = true;
  });
  server.setTimeout(silenceMs, (socket) => {
    if (!isOwedAnswer(socket, open.get(socket))) socket.destroy();
  });
}

/** The request is whole and all that was written has been taken, so the next move is this server's. */
function isOwedAnswer(socket: Socket, connection: Connection | undefined): boolean {
  const response = connection?.response;
  return response?.req.complete === true && !response.writableEnded && socket.writableLength === 0;
}
