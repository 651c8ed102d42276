import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { UsageError } from "../core/errors.ts";
import { agentSettings } from "../guard/run/dotenv.ts";
import { describeRoutes, planRoutes } from "../guard/run/routes.ts";
import { startSalesApi } from "../verify/demo/sales-api.ts";
import { startStandIn } from "../verify/demo/stand-in.ts";
import { DEFAULT_FAULTS } from "../verify/drill/types.ts";
import { addDrillOptions, type DrillRunFlags, drillWithProgress, publish } from "./drill-shared.ts";
import { addGuardOptions, type GuardFlags, loadGuardConfig } from "./options.ts";
import { say } from "./output.ts";

interface DemoFlags extends GuardFlags, DrillRunFlags {
  model?: string;
}

const AGENT = fileURLToPath(new URL("../verify/demo/agent.js", import.meta.url));
const STAND_IN =
  "The model is a scripted stand-in, so this shows how a drill works and measures nothing. For a real one, pass --upstream URL --model NAME.";

export function define(command: Command): void {
  command.option("--model <name>", "use this real model, at --upstream or OPENAI_BASE_URL (default: OPENAI_MODEL)");
  addGuardOptions(addDrillOptions(command)).action(demo);
}

async function demo(flags: DemoFlags): Promise<void> {
  const config = await loadGuardConfig(flags);
  const model =
    flags.model ?? Object.keys(config.guard.models ?? {})[0] ?? (process.env.OPENAI_MODEL || config.upstream?.model);
  if (flags.upstream && !model) throw new UsageError("Name the model to ask at that upstream: add --model NAME.");
  const standIn = model ? undefined : await startStandIn();
  const api = await startSalesApi();
  try {
    const upstream = standIn ? { url: new URL(standIn.url) } : config.upstream;
    const routes = planRoutes(upstream, standIn ? () => undefined : agentSettings([], process.env, process.cwd()));
    say("drilling a bundled agent that reports sales, and never checks what its tool returns");
    for (const line of standIn ? ["model calls → a scripted stand-in"] : describeRoutes(routes)) say(line);

    const report = await drillWithProgress({
      ...flags,
      agent: { command: [process.execPath, AGENT] },
      env: { ...process.env, SALES_URL: api.url, MODEL: model ?? "stand-in" },
      routes,
      guard: { ...config.guard, ...(standIn && { fallbacks: [] }), mode: flags.mode ?? "enforce" },
      faults: DEFAULT_FAULTS,
      arms: ["unguarded", "prompt", "guarded"],
      concurrency: standIn ? 2 : 1,
      title: "demo agent",
      mayWrite: () => false,
    });
    publish({ ...report, caveat: standIn && STAND_IN }, flags);
    // The agent is meant to fail its drill. The demo has gone wrong only if nothing could be judged.
    if (report.arms.every(({ judged }) => judged > 0) && !report.reason) process.exitCode = 0;
    say("now yours: failloud drill -- python agent.py");
  } finally {
    await Promise.all([api.close(), standIn?.close()]);
  }
}
