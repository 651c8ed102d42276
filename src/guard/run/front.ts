import { startGateway } from "../gateway/server.ts";
import type { Handler } from "../policy.ts";
import type { Route } from "./routes.ts";

/** The private gateway that stands in front of one agent. */
export interface Front {
  /** What to add to the agent's environment. */
  env: Record<string, string>;
  close(): Promise<void>;
}

export async function openFront(routes: Route[], handle: Handler): Promise<Front> {
  const env: Front["env"] = {};
  const listeners = await Promise.all(
    routes.map(async (route) => {
      const listener = await startGateway((incoming, outgoing) =>
        handle(incoming, outgoing, route.primaryFor(incoming)),
      );
      for (const [name, path] of Object.entries(route.variables)) env[name] = listener.url + path;
      return listener;
    }),
  );
  return {
    env,
    async close() {
      await Promise.all(listeners.map((listener) => listener.close()));
    },
  };
}

/** A company proxy cannot reach this machine's loopback, so the agent must come to us directly. */
export function bypassProxy(env: NodeJS.ProcessEnv): Record<string, string> {
  if (!Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name) && env[name])) return {};
  const exceptions = env.no_proxy ?? env.NO_PROXY;
  const list = exceptions === "*" ? "*" : [exceptions, "127.0.0.1"].filter(Boolean).join(",");
  return { no_proxy: list, NO_PROXY: list };
}
