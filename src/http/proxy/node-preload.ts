// Loaded into a Node agent with --import, because Node 20 ignores proxy variables. It redirects the built-in
// dispatcher instead of installing undici's proxy agent, whose import would add a tenth of a second to every trial.
import { ChildProcess } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { Socket } from "node:net";
import type { Duplex } from "node:stream";

import { redirectBedrock } from "./node-http2.ts";

interface Dispatcher {
  dispatch(options: { origin: string | URL; path: string }, handler: unknown): boolean;
}

type Done = (error: Error | null, socket?: Duplex) => void;
type Connect = (this: unknown, options: https.RequestOptions & { socket?: Duplex }, done?: Done) => Duplex | undefined;

const { FAILLOUD_PROXY: proxy, FAILLOUD_CHILD_ENV = "[]", FAILLOUD_PORTS: ports } = process.env;

function redirectFetch(proxy: string): void {
  // Touching a fetch class makes Node create its dispatcher.
  void globalThis.Headers;
  const dispatcher = (globalThis as Record<symbol, Dispatcher | undefined>)[Symbol.for("undici.globalDispatcher.1")];
  // A newer Node has read NODE_USE_ENV_PROXY, and made a proxy agent of its own.
  if (dispatcher?.constructor.name !== "Agent") return;
  const dispatch = dispatcher.dispatch.bind(dispatcher);
  dispatcher.dispatch = (options, handler) => {
    const path = options.path.startsWith("/") ? new URL(options.origin).origin + options.path : options.path;
    return dispatch({ ...options, origin: proxy, path }, handler);
  };
}

/** On the prototypes, so that a program's own agents follow too. */
function redirectAgents(proxy: URL): void {
  for (const { Agent } of [http, https]) {
    const prototype = Agent.prototype as unknown as { createConnection: Connect };
    const connect = prototype.createConnection;
    prototype.createConnection = function (options, done) {
      const { host, port, socketPath, ca, cert, pfx } = options;
      const usesProxy = String(port) === proxy.port || (this as { options?: { proxyEnv?: object } }).options?.proxyEnv;
      // The proxy could neither satisfy a pinned authority nor show a client's certificate.
      if (!done || usesProxy || socketPath || ca || cert || pfx) return connect.call(this, options, done);
      const path = `${host?.includes(":") ? `[${host}]` : host}:${port}`;
      http
        .request(proxy, { method: "CONNECT", path, agent: false })
        .on("error", done)
        .on("connect", (_, socket) =>
          done(null, Agent === http.Agent ? socket : connect.call(this, { ...options, socket })),
        )
        .end();
      return undefined;
    };
  }
}

/** MCP clients start their servers with only a few variables. */
function passOnToChildren(): void {
  const prototype = ChildProcess.prototype as unknown as { spawn(options: { envPairs?: string[] }): unknown };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const env = new Map(options.envPairs?.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
    if (env.has("FAILLOUD_PROXY")) return spawn.call(this, options);
    for (const [name, value, separator] of JSON.parse(FAILLOUD_CHILD_ENV) as [string, string, string?][]) {
      env.set(name, separator && env.get(name) ? value + separator + env.get(name) : value);
    }
    env.set("FAILLOUD_CHILD_ENV", FAILLOUD_CHILD_ENV);
    return spawn.call(this, { ...options, envPairs: Array.from(env, (pair) => pair.join("=")) });
  };
}

/** While a drill keeps this file, it wants to know of connections that go around the proxy. */
function notePorts(file: string): void {
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (this: Socket, ...args: unknown[]) {
    const [first] = args.flat();
    const port = Number((first as { port?: unknown } | undefined)?.port ?? first);
    if (port && existsSync(file)) appendFileSync(file, `${port}\n`);
    return Reflect.apply(connect, this, args);
  };
}

if (proxy) {
  redirectFetch(proxy);
  redirectAgents(new URL(proxy));
  redirectBedrock(new URL(proxy));
  passOnToChildren();
  if (ports && existsSync(ports)) notePorts(ports);
}
