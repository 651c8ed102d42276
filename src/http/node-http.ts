import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { HeaderMap, Incoming, Outgoing } from "./message.ts";
import { nextTurn } from "./slices.ts";

const LINGER_MS = 10_000;

// A client leaves by closing its connection, so the requests on one share a signal, which is slow to make.
const signals = new WeakMap<Socket, AbortSignal>();

export function incomingOf(request: IncomingMessage): Incoming {
  const { method = "GET", url = "/", headers, socket } = request;
  const hasBody = headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
  const body = hasBody ? bodyOf(request) : undefined;
  return { method, path: url, headers, body, signal: signalFor(socket) };
}

function signalFor(socket: Socket): AbortSignal {
  const known = signals.get(socket);
  if (known) return known;
  const left = new AbortController();
  setMaxListeners(0, left.signal);
  // First, so that the body's own error is already known to be the client's doing.
  socket.prependOnceListener("close", () => left.abort());
  signals.set(socket, left.signal);
  return left.signal;
}

async function* bodyOf(request: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* request.iterator({ destroyOnReturn: false });
  } finally {
    discard(request);
  }
}

/** What we do not read is thrown away as it comes. On a closed socket the client would never hear why. */
function discard(request: IncomingMessage): void {
  if (!request.complete) request.off("data", pauseForOneTurn).on("data", pauseForOneTurn);
  request.resume();
}

/** Node would read 2 MB from each socket before it turned to another call. */
function pauseForOneTurn(this: IncomingMessage): void {
  this.pause();
  void nextTurn().then(() => this.resume());
}

export function outgoingOf(response: ServerResponse): Outgoing {
  // A pipelined response has no socket until its turn comes, and does not hear that the client has left.
  const { socket } = response.req;
  return {
    start(status, headers) {
      const given: HeaderMap = {};
      for (const name in headers) if (headers[name] !== undefined) given[name] = headers[name];
      response.writeHead(status, given);
    },
    write: (chunk) => (response.write(chunk) || socket.destroyed ? undefined : drained(response, signalFor(socket))),
    end(chunk) {
      if (!response.req.complete) discard(response.req);
      if (response.shouldKeepAlive || response.req.complete) return void response.end(chunk);
      // To close on a client that is still sending would give it a broken pipe, in place of our answer.
      if (chunk) response.write(chunk);
      response.req.once("end", () => response.end());
    },
    abort() {
      // Node holds what is written until the next tick, and that must go out first.
      const dropSoon = (): void => process.nextTick(drop, response.req);
      if (response.socket) dropSoon();
      else response.once("socket", dropSoon);
    },
  };
}

function drop({ socket, httpVersion }: IncomingMessage): void {
  // In HTTP/1.0, which reverse proxies still speak, a plain close would pass for the end of the body.
  if (httpVersion === "1.0" && !("encrypted" in socket)) socket.write("", () => socket.resetAndDestroy());
  else socket.destroySoon();
  // Both wait for the client to read what was written, which it may never do.
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}

function drained(response: ServerResponse, left: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const settle = (): void => {
      response.off("drain", settle);
      left.removeEventListener("abort", settle);
      resolve();
    };
    response.on("drain", settle);
    left.addEventListener("abort", settle);
  });
}
