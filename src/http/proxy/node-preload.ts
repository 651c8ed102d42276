// Loaded into a Node agent with --import, because Node 20's fetch ignores proxy variables. It redirects the built-in
// dispatcher instead of installing undici's proxy agent, whose import would add a tenth of a second to every trial.

import { redirectBedrock } from "./node-http2.ts";

interface Dispatcher {
  dispatch(options: { origin: string | URL; path: string }, handler: unknown): boolean;
}

const proxy = process.env.FAILLOUD_PROXY;

// Touching a fetch class makes Node create its dispatcher.
void globalThis.Headers;
const dispatcher = (globalThis as Record<symbol, Dispatcher | undefined>)[Symbol.for("undici.globalDispatcher.1")];

// A newer Node has read NODE_USE_ENV_PROXY, and made a proxy agent of its own.
if (proxy && dispatcher?.constructor.name === "Agent") {
  const dispatch = dispatcher.dispatch.bind(dispatcher);
  dispatcher.dispatch = (options, handler) => {
    const path = options.path.startsWith("/") ? new URL(options.origin).origin + options.path : options.path;
    return dispatch({ ...options, origin: proxy, path }, handler);
  };
}

if (proxy) redirectBedrock(new URL(proxy));
