import type { Server } from "node:http";
import type { Socket } from "node:net";

/**
 * Makes a closing server keep each connection until all its responses are sent. Node's own idea of idle is that the
 * current response has been ended, which cuts off a slow client and whatever is pipelined behind.
 */
export function closeOnlyWhenSent(server: Server): void {
  const unsent = new Map<Socket, number>();
  const count = (socket: Socket, change: number): void => {
    const before = unsent.get(socket);
    if (before === undefined) return;
    unsent.set(socket, before + change);
    if (before + change === 0 && !server.listening) socket.end();
  };
  server.on("connection", (socket: Socket) => {
    unsent.set(socket, 0);
    socket.once("close", () => unsent.delete(socket));
  });
  server.on("request", ({ socket }, response) => {
    count(socket, 1);
    response.on("finish", () => count(socket, -1));
  });
  // HTTP/2 closes its own when they are idle.
  server.on("http2", (socket: Socket) => unsent.delete(socket));
  // `close` calls this too.
  server.closeIdleConnections = (): void => {
    for (const [socket, responses] of unsent) if (responses === 0) socket.destroy();
  };
}
