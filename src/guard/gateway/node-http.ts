import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { HeaderMap, Incoming, Outgoing } from "../http.ts";
import { Chunks } from "./chunks.ts";

/** A last chunk up to this size goes out with the end, in one write that a socket takes at once. */
const SMALL_BYTES = 16 * 1024;

// A client leaves by closing its connection, so the requests on one share a signal, which is slow to make.
const signals = new WeakMap<Socket, AbortSignal>();

export function incomingOf(request: IncomingMessage, response: ServerResponse): Incoming {
  const { method = "GET", url = "/", headers, socket } = request;
  const hasBody = headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
  const body = hasBody ? bodyOf(request, response) : undefined;
  return { method, path: url, headers, body, signal: signals.get(socket) ?? signalFor(socket) };
}

function signalFor(socket: Socket): AbortSignal {
  const left = new AbortController();
  setMaxListeners(0, left.signal);
  // First, so that the body's own error is already known to be the client's doing.
  socket.prependOnceListener("close", () => left.abort());
  signals.set(socket, left.signal);
  return left.signal;
}

function bodyOf(request: IncomingMessage, response: ServerResponse): Chunks {
  const resume = (): void => void request.resume();
  // What we stop reading is thrown away as it comes. On a closed socket the client would never hear why.
  const chunks = new Chunks({ pause: () => request.pause(), resume, cancel: resume });
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => chunks.end()).on("error", (error) => chunks.end(error));
  response.on("finish", () => request.readableEnded || chunks.return());
  return chunks;
}

export function outgoingOf(response: ServerResponse): Outgoing {
  return {
    start(status, headers) {
      const given: HeaderMap = {};
      for (const name in headers) if (headers[name] !== undefined) given[name] = headers[name];
      response.writeHead(status, given);
    },
    write: (chunk) => (response.write(chunk) || response.destroyed ? undefined : drained(response)),
    end(chunk) {
      // A closing server takes an ended response for an idle connection, and would cut what is still unsent.
      if (!chunk || chunk.length <= SMALL_BYTES) response.end(chunk);
      else response.write(chunk, () => response.end());
    },
    // What was written goes out first.
    abort: () => response.socket?.destroySoon(),
  };
}

function drained(response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const settle = (): void => {
      response.off("drain", settle).off("close", settle);
      resolve();
    };
    response.on("drain", settle).on("close", settle);
  });
}
