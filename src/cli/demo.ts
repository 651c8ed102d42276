import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { startDemoModel, startSalesApi } from "../commands/demo/index.ts";
import { drillView } from "../commands/drill/index.ts";
import { UsageError } from "../core/index.ts";
import { parseUpstreamUrl } from "../guard/index.ts";
import { agentSettings, describeRoutes, planRoutes, runOnce, type Settings } from "../harness/index.ts";
import { addDrillOptions, type DrillRunFlags, drillWithProgress } from "./drill-shared.ts";
import { addConfigOption, type GuardFlags, loadGuardConfig } from "./options.ts";
import { publish, say, sayChains } from "./output.ts";

interface DemoFlags extends Pick<GuardFlags, "config" | "upstream">, DrillRunFlags {
  model?: string;
}

const AGENT = fileURLToPath(new URL("../commands/demo/agent.js", import.meta.url));
const STAND_IN =
  "The model is a scripted stand-in, so this shows how a drill works and measures nothing. For a real one, pass --upstream URL --model NAME.";

export function define(command: Command): void {
  command
    .option("--model <name>", "use this real model (default: OPENAI_MODEL, or else a scripted stand-in)")
    .option("--upstream <url>", "where that model is (default: OPENAI_BASE_URL)", (text) => ({
      url: parseUpstreamUrl(text),
    }));
  addConfigOption(addDrillOptions(command)).action(demo);
}

async function demo(flags: DemoFlags): Promise<void> {
  const config = await loadGuardConfig({ ...flags, mode: "enforce", toolsProbe: true });
  const model =
    flags.model ?? Object.keys(config.guard.models ?? {})[0] ?? (process.env.OPENAI_MODEL || config.upstream?.model);
  if (flags.upstream && !model) throw new UsageError("Name the model to ask at that upstream: add --model NAME.");
  const standIn = model ? undefined : await startDemoModel();
  const api = await startSalesApi();
  try {
    const upstream = standIn ? { url: new URL(standIn.url) } : config.upstream;
    const routes = planRoutes(upstream, standIn ? () => undefined : demoSettings());
    say("drilling a bundled agent that reports sales, and never checks what its tool returns");
    for (const line of standIn ? ["model calls → a scripted stand-in"] : describeRoutes(routes)) say(line);
    const guard = standIn ? { ...config.guard, fallbacks: [] } : config.guard;
    sayChains(guard);

    const report = await drillWithProgress({
      ...flags,
      launch: (env, signal) => runOnce({ command: [process.execPath, AGENT] }, env, signal),
      env: { ...process.env, SALES_URL: api.url, MODEL: model ?? "stand-in" },
      routes,
      guard,
      seed: 1,
      arms: ["unguarded", "prompt", "guarded"],
      concurrency: standIn ? 2 : 1,
      title: "demo agent",
      mayWrite: () => false,
    });
    publish({ ...report, caveat: standIn && STAND_IN }, drillView, flags);
    // The agent is meant to fail its drill. The demo has gone wrong only if nothing could be judged.
    if (report.arms.every(({ masked }) => masked.total > 0) && !report.reason) process.exitCode = 0;
    say("now yours: failloud drill -- python agent.py");
  } finally {
    await Promise.all([api.close(), standIn?.close()]);
  }
}

/** The bundled agent knows only `OPENAI_BASE_URL`, so nothing may keep that from being set. */
function demoSettings(): Settings {
  const setting = agentSettings([".env.local"], process.env, process.cwd());
  return (name) => (/^AZURE_|^OPENAI_API_VERSION$/.test(name) ? undefined : setting(name));
}
