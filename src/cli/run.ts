import type { Command } from "commander";
import { EXIT_STATUS } from "../core/report.ts";
import { createSender } from "../guard/gateway/send.ts";
import { createPolicy } from "../guard/policy.ts";
import { runChild } from "../guard/run/child.ts";
import { agentSettings } from "../guard/run/dotenv.ts";
import { bypassProxy, openFront } from "../guard/run/front.ts";
import { describeRoutes, planRoutes } from "../guard/run/routes.ts";
import { Tally } from "../guard/run/tally.ts";
import { renderRunSummary } from "../report/run-summary.ts";
import { painterFor } from "../report/style.ts";
import { addGuardOptions, type GuardFlags, loadGuardConfig } from "./options.ts";
import { say, sayChains, writeOutput } from "./output.ts";

interface RunFlags extends GuardFlags {
  report?: string;
}

const NO_TRAFFIC =
  "No model call came through failloud, so nothing was checked. The agent probably sets its base URL in code, or loads a .env over its environment. Have it read OPENAI_BASE_URL or its provider's equivalent.";
const CARRIED_ON = "The agent exited 0 after an error that nothing resolved, so failloud exits 1.";

export function define(command: Command): void {
  addGuardOptions(command)
    .usage("[options] -- <command...>")
    .option("--report <file>", "also write the JSON report to a file")
    .argument("<command...>", "the agent, as you would start it")
    .passThroughOptions()
    .action(run);
}

async function run(command: string[], flags: RunFlags): Promise<void> {
  const { guard, upstream } = await loadGuardConfig(flags);
  const routes = planRoutes(upstream, agentSettings(command, process.env, process.cwd()));
  for (const line of describeRoutes(routes)) say(line);
  sayChains(guard);

  const tally = new Tally();
  const sender = createSender();
  const front = await openFront(routes, createPolicy(guard, { send: sender.send, record: tally.record, run: "run" }));
  const status = await runChild(command, { ...process.env, ...bypassProxy(process.env), ...front.env }).finally(() =>
    Promise.all([front.close(), sender.close()]),
  );

  const report = tally.report();
  if (report.items.length === 0) report.reason = NO_TRAFFIC;
  if (status === 0 && report.verdict === "fail") report.reason = CARRIED_ON;
  if (status !== 0 && report.verdict === "pass") {
    Object.assign(report, { verdict: "fail", reason: `The agent exited with status ${status}.` });
  }
  console.error(renderRunSummary(report, painterFor(process.stderr)));
  if (flags.report) writeOutput(flags.report, JSON.stringify({ ...report, agentStatus: status }, null, 2));
  process.exitCode = status || EXIT_STATUS[report.verdict];
}
