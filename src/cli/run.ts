import { randomUUID } from "node:crypto";
import { parse } from "node:path";
import type { Command } from "commander";
import { type RunReport, runView, Tally } from "../commands/run/index.ts";
import type { Recorder } from "../core/index.ts";
import { createPolicy, JudgePool } from "../guard/index.ts";
import {
  agentSettings,
  describeRoutes,
  type Interception,
  openGateway,
  planRoutes,
  runChild,
} from "../harness/index.ts";
import { createSender, forward, type Send, Trust } from "../http/index.ts";
import { namesTool } from "../judge/index.ts";
import { addGuardOptions, type GuardFlags, loadGuardConfig } from "./options.ts";
import { addFormatOptions, publish, say, sayChains } from "./output.ts";
import { callerOf, runLedger } from "./run-ledger.ts";

interface RunFlags extends GuardFlags {
  intercept?: boolean;
}

const NO_TRAFFIC =
  "No model call came through failloud, so nothing was checked. The agent probably sets its base URL in code, loads a .env over its environment, or calls Bedrock. Add --intercept.";
const NOT_EVEN_INTERCEPTED =
  "No model call came through failloud, so nothing was checked. The agent follows neither base-URL nor proxy variables, or it called no model. Have it read OPENAI_BASE_URL or its provider's equivalent.";
const CODEX_UNSEEN = `No model call came through failloud, so nothing was checked. Codex takes its base URL only as a setting. Use: failloud run -- sh -c 'codex -c openai_base_url="$OPENAI_BASE_URL" "$@"' sh ARGUMENTS`;
const CARRIED_ON = "The agent exited 0 after a failure that nothing resolved, so failloud exits 1.";

export function define(command: Command): void {
  addFormatOptions(addGuardOptions(command))
    .usage("[options] -- <command...>")
    .option("--intercept", "also catch model calls to a URL that is written in the agent's code")
    .argument("<command...>", "the agent, as you would start it")
    .passThroughOptions()
    .action(run);
}

async function run(command: string[], flags: RunFlags): Promise<void> {
  const { guard, upstream, ledger: storing } = await loadGuardConfig(flags);
  const routes = planRoutes(upstream, agentSettings(command, process.env, process.cwd()), flags.intercept);
  const intercept = flags.intercept || routes.some((route) => route.needsProxy);
  for (const line of describeRoutes(routes)) say(line);
  if (intercept && !flags.intercept) say("--intercept is on, since variables alone cannot redirect this agent safely");
  if (intercept) say("a model URL that is written in the agent's code is used as it is");
  sayChains(guard);

  const tally = new Tally(guard.mode);
  const sender = createSender();
  const ledger = runLedger(storing);
  const record: Recorder = (call) => {
    tally.record(call);
    ledger.record(call);
  };
  const runId = `run-${randomUUID().slice(0, 8)}`;
  const judges = new JudgePool();
  const policy = createPolicy(guard, { send: sender.send, record, judges, run: runId, caller: callerOf(command) });
  const gateway = await openGateway(routes, policy, intercept ? passThrough(sender.send) : undefined);
  const status = await runChild(command, { ...process.env, ...gateway.env }).finally(() =>
    Promise.all([gateway.close(), sender.close()]).finally(() => Promise.all([ledger.close(), judges.close()])),
  );

  const report: RunReport = { ...tally.report(), agentStatus: status };
  if (report.items.length === 0) report.reason = whyUnseen(command, intercept);
  if (status === 0 && report.verdict === "fail") report.reason = CARRIED_ON;
  if (status !== 0 && report.verdict === "pass") {
    Object.assign(report, { verdict: "fail", reason: `The agent exited with status ${status}.` });
  }
  const unused = Object.keys(guard.tools ?? {}).filter(
    (pattern) => ![...tally.offeredTools].some((name) => namesTool(pattern, name)),
  );
  if (unused.length > 0 && tally.offeredTools.size > 0) {
    const offered = [...tally.offeredTools].join(", ");
    say(`the config has a contract for ${unused.join(", ")}, but the agent's tools are: ${offered}`);
  }
  publish(report, runView, flags, process.stderr);
  if (status !== 0) process.exitCode = status;
}

function whyUnseen([program = ""]: string[], intercept: boolean): string {
  if (parse(program).name === "codex") return CODEX_UNSEEN;
  return intercept ? NOT_EVEN_INTERCEPTED : NO_TRAFFIC;
}

function passThrough(send: Send): Interception {
  return {
    trust: new Trust(process.env),
    async other(incoming, outgoing, origin) {
      await forward(send, incoming, outgoing, origin);
    },
  };
}
