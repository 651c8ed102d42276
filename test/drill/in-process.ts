import { Agent, fetch } from "undici";
import { type DrillOptions, drill } from "../../src/commands/drill/drill.ts";
import { EXIT_STATUS } from "../../src/core/report.ts";
import { DEFAULT_SETTINGS } from "../../src/guard/settings.ts";
import type { Delivery } from "../../src/harness/agent.ts";
import { DEFAULT_CEILINGS } from "../../src/harness/ceilings.ts";
import { planRoutes } from "../../src/harness/routes.ts";
import { at, model } from "../support/gateway.ts";
import { kit } from "./kit.mjs";
import { CARELESS, KIT_PARTS, partsOf, reporter, type Setup, site } from "./support.ts";

const AsyncFunction = (async () => {}).constructor;

/**
 * Like `drill` in support.ts, with the same gateway, proxy and sockets, but it starts no process. For tests of how a
 * drill judges, and not of its flags or of how it starts and stops an agent.
 */
export async function drillInProcess(
  setup: Pick<Setup, "agent" | "script" | "pages" | "faults" | "env"> = {},
  options: Partial<DrillOptions> = {},
) {
  const { agent = CARELESS, script = reporter(), pages, faults = "http-500", env } = setup;
  const [upstream, web] = [await model(script), await site(pages)];
  const report = await drill({
    ...DEFAULT_CEILINGS,
    title: "agent",
    launch: (agentEnv, signal) => evaluate(agent, agentEnv, signal),
    env: { SITE: web.url, ...env },
    routes: planRoutes(at(upstream), () => undefined),
    guard: DEFAULT_SETTINGS,
    faults: faults.split(","),
    arms: ["unguarded"],
    trials: 1,
    seed: 1,
    concurrency: 1,
    signal: new AbortController().signal,
    mayWrite: () => false,
    onPlan() {},
    onRun() {},
    ...options,
  });
  return { ...partsOf(report), upstream, web, status: EXIT_STATUS[report.verdict] };
}

/** Runs an agent's code with a `fetch` that goes through the drill's proxy, as it would in a process of its own. */
async function evaluate(code: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Delivery> {
  const dispatcher = new Agent().compose(
    (dispatch) => (request, handler) =>
      dispatch({ ...request, origin: env.http_proxy, path: new URL(request.path, request.origin).href }, handler),
  );
  const proxied = (url, init) => fetch(url, { signal, ...init, dispatcher });
  let output = "";
  const say = (line) => {
    output += `${line}\n`;
  };
  const run = AsyncFunction("process", "fetch", `{ ${KIT_PARTS} }`, code);
  try {
    await run({ env }, proxied, kit({ env, fetch: proxied, say }));
    return { output, stderr: "" };
  } catch (error) {
    return { output, stderr: error.stack, failure: "an exception" };
  } finally {
    await dispatcher.destroy();
  }
}
