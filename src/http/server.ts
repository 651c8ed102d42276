import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, UsageError } from "../core/index.ts";
import { dialectAt } from "../wire/index.ts";
import { admit, admitReader, isOwnRoute, keyringFor } from "./access.ts";
import { acceptHttp2 } from "./http2.ts";
import { closeOnlyWhenSent } from "./idle.ts";
import type { Keyring, Tokens } from "./keyring.ts";
import type { Incoming, Outgoing } from "./message.ts";
import { incomingOf, outgoingOf } from "./node-http.ts";
import { Refusal, refuse } from "./refusal.ts";

/** Of `serve`. */
export const DEFAULT_PORT = 8484;

export interface Listener {
  /** The origin, with no path. */
  url: string;
  /** Stops accepting, gives requests in flight `graceMs` to end, and resolves when all are recorded. */
  close(graceMs?: number): Promise<void>;
}

interface Gateway extends Listener {
  /** For the requests that come from now on. */
  setKeyring(keyring: Keyring): void;
}

export interface ListenOptions extends Tokens {
  host?: string;
  /** 0, the default, picks a free one. */
  port?: number;
  /** Answers the dashboard and the routes for monitoring. Without it they are relayed like any other path. */
  own?: Responder;
}

export type Responder = (incoming: Incoming, outgoing: Outgoing) => Promise<void>;

export class CannotListen extends UsageError {
  /** The message without its advice, for a caller whose port does not come from `--port`. */
  readonly problem: string;

  constructor(problem: string) {
    super(`${problem} Choose another with --port.`);
    this.problem = problem;
  }
}

const LOGIN_PROMPT = { "www-authenticate": 'Basic realm="failloud: the token is the password", charset="UTF-8"' };

/** Serves `respond` over HTTP, to local callers or to those who hold a token. */
export async function startGateway(respond: Responder, options: ListenOptions = {}): Promise<Gateway> {
  let keyring = keyringFor(options);
  const listener = await listen(createServer(), options, async (incoming, outgoing) => {
    const own = isOwnRoute(incoming) ? options.own : undefined;
    try {
      if (!incoming.path.startsWith("/")) throw new Refusal(400, "not-a-proxy", "Use the gateway as a base URL.");
      if (/^websocket$/i.test(`${incoming.headers.upgrade}`)) {
        // Codex turns to HTTP at once on this status, and tries again on others.
        throw new Refusal(426, "websocket", "WebSockets are not relayed. Use the SDK's HTTP transport.");
      }
      await (own ? own(admitReader(incoming, keyring), outgoing) : respond(admit(incoming, keyring), outgoing));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refuse(outgoing, error, dialectAt(incoming.path), own && error.status === 401 ? LOGIN_PROMPT : {});
    }
  });
  return {
    ...listener,
    setKeyring(next) {
      keyring = next;
    },
  };
}

export async function listen(
  server: Server,
  { host = "127.0.0.1", port = 0 }: ListenOptions,
  respond: Responder,
): Promise<Listener> {
  const inFlight = new Set<Promise<void>>();
  // Longer than clients keep idle connections, so that it is never we who close one under a new request.
  server.keepAliveTimeout = 120_000;
  const serve = (incoming: Incoming, outgoing: Outgoing): void => {
    const work = respond(incoming, outgoing)
      .catch((error: unknown) => {
        process.emitWarning(`failloud dropped a request: ${messageOf(error)}`);
        outgoing.abort();
      })
      .finally(() => inFlight.delete(work));
    inFlight.add(work);
  };
  const sessions = acceptHttp2(server, serve);
  closeOnlyWhenSent(server);
  server.on("request", (request, response) => serve(incomingOf(request), outgoingOf(response)));
  await once(server.listen({ host, port, backlog: 2048 }), "listening").catch((error: unknown) => {
    throw new CannotListen(`Cannot listen on ${host} port ${port}: ${messageOf(error)}.`);
  });

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(graceMs = 0) {
      server.close();
      for (const session of sessions) session.close();
      const cutOff = setTimeout(() => {
        server.closeAllConnections();
        for (const session of sessions) session.destroy();
      }, graceMs);
      while (inFlight.size > 0) await Promise.all(inFlight);
      // Only idle ones: the last of a response may still be on its way to a slow client.
      server.closeIdleConnections();
      cutOff.unref();
    },
  };
}
