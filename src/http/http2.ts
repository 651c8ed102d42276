import { once } from "node:events";
import type { Server } from "node:http";
import { createServer, type Http2Session, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import { endToEnd, type Incoming, type Outgoing } from "./message.ts";

/**
 * Lets `server` also take HTTP/2 with no TLS and no upgrade, which is all that AWS's SDK for JavaScript speaks to
 * Bedrock. It must come before any other listener for connections. Returns the connections that are open.
 */
export function acceptHttp2(
  server: Server,
  serve: (incoming: Incoming, outgoing: Outgoing) => void,
): Set<Http2Session> {
  const sessions = new Set<Http2Session>();
  const http2 = createServer()
    .on("session", (session) => sessions.add(session.once("close", () => sessions.delete(session))))
    .on("stream", (stream, headers) => serve(...sidesOf(stream, headers)));
  server.on("http2", (socket: Socket) => http2.emit("connection", socket));
  const http1 = server.listeners("connection");
  server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    const giveUp = (): void => void socket.destroy();
    socket.setTimeout(server.headersTimeout, giveUp).on("error", giveUp).on("end", giveUp);
    socket.once("data", (first: Buffer) => {
      socket.setTimeout(0, giveUp).off("end", giveUp).pause().unshift(first);
      if (first.toString("latin1", 0, 4) === "PRI ") return void server.emit("http2", socket);
      for (const listener of http1) listener.call(server, socket);
      socket.resume();
    });
  });
  return sessions;
}

/** `:authority` stays among the headers, since a signature may cover it. The sender knows it by that. */
function sidesOf(stream: ServerHttp2Stream, given: IncomingHttpHeaders): [Incoming, Outgoing] {
  const { ":method": method = "GET", ":path": path = "/", ":scheme": scheme, ...headers } = given;
  const left = new AbortController();
  stream.on("error", () => {}).once("close", () => left.abort());
  const isOpen = (): boolean => !stream.closed && !stream.destroyed;
  let lastWrite = Promise.resolve();
  async function* body(): AsyncGenerator<Buffer> {
    try {
      yield* stream.iterator({ destroyOnReturn: false });
    } finally {
      stream.resume();
    }
  }
  return [
    {
      method,
      path,
      scheme,
      headers: { host: given[":authority"], ...Object.fromEntries(Object.entries(headers)) },
      body: stream.endAfterHeaders ? undefined : body(),
      signal: left.signal,
    },
    {
      start: (status, sent) => void (isOpen() && stream.respond({ ...endToEnd(sent), ":status": status })),
      write(chunk) {
        if (!isOpen()) return undefined;
        lastWrite = new Promise((resolve) => stream.write(chunk, () => resolve()));
        const drained = (): Promise<unknown> => once(stream, "drain", { signal: left.signal }).catch(() => {});
        return stream.writableNeedDrain ? drained().then(() => {}) : undefined;
      },
      end: (chunk) => void (isOpen() && stream.end(chunk)),
      // What was written must go out first. Closing the stream would end its body cleanly.
      abort: () => void lastWrite.then(() => stream.destroy(new Error("dropped"))),
    },
  ];
}
