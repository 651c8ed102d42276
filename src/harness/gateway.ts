import { carriesModelCall, type Handler } from "../guard/index.ts";
import { collect, type Intercepted, type Listener, startGateway, startProxy, type Trust } from "../http/index.ts";
import { hasModelPath } from "../wire/index.ts";
import type { Route } from "./routes.ts";

/** The private gateway that stands in front of one agent. */
export interface AgentGateway {
  /** The origin of the first route. */
  url: string;
  /** What to add to the agent's environment. */
  env: Record<string, string>;
  close(): Promise<void>;
}

/** Also puts a proxy under all the agent's HTTP, which reaches model URLs that are written in its code. */
export interface Interception {
  trust: Trust;
  /** Answers the requests that are no model calls. */
  other: Intercepted;
}

export async function openGateway(
  routes: Route[],
  handle: Handler,
  interception?: Interception,
): Promise<AgentGateway> {
  const env: AgentGateway["env"] = {};
  const routeAt = new Map<string, Route>();
  const listeners: Listener[] = await Promise.all(
    routes.map(async (route) => {
      const listener = await startGateway(
        (incoming, outgoing) => handle(incoming, outgoing, route.primaryFor(incoming)),
        { port: route.port },
      );
      for (const [name, path] of Object.entries(route.variables)) env[name] = listener.url + path;
      for (const origin of [listener.url, ...(route.origins ?? [])]) routeAt.set(origin, route);
      return listener;
    }),
  );
  if (interception) {
    const proxy = await startProxy(interception.trust.authority, sortTraffic(routeAt, handle, interception.other));
    listeners.push(proxy);
    Object.assign(env, interception.trust.envFor(proxy.url));
  } else {
    Object.assign(env, bypassProxy(process.env));
  }
  return {
    url: listeners[0]?.url ?? "",
    env,
    async close() {
      await Promise.all(listeners.map((listener) => listener.close()));
    },
  };
}

function sortTraffic(routeAt: Map<string, Route>, handle: Handler, other: Intercepted): Intercepted {
  return async (incoming, outgoing, origin) => {
    const route = routeAt.get(origin.origin);
    if (route) return handle(incoming, outgoing, route.primaryFor(incoming));
    if (!hasModelPath(incoming)) return other(incoming, outgoing, origin);

    const raw = await collect(incoming.body);
    const buffered = { ...incoming, body: [raw] };
    return (await carriesModelCall(incoming, raw))
      ? handle(buffered, outgoing, { url: origin, verbatim: true })
      : other(buffered, outgoing, origin);
  };
}

/** A company proxy cannot reach this machine's loopback, so the agent must come to us directly. */
function bypassProxy(env: NodeJS.ProcessEnv): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name) && env[name])) return {};
  const exceptions = env.no_proxy ?? env.NO_PROXY;
  const list = exceptions === "*" ? "*" : [exceptions, "127.0.0.1"].filter(Boolean).join(",");
  return { no_proxy: list, NO_PROXY: list };
}
