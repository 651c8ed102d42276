import { blankReport, buildReport, clip, judgedItem, rateOf } from "../../core/index.ts";
import {
  type Ceilings,
  rolesIn,
  runPool,
  runReset,
  sendingLookAlikesOnce,
  underCeilings,
  Writes,
} from "../../harness/index.ts";
import { Trust } from "../../http/index.ts";
import { findingFor, fixFor, isToolCall } from "./advice.ts";
import { type AgentRun, exchangesOf } from "./agent-run.ts";
import { alreadyBroken, failedControl, maskedControl } from "./control.ts";
import { discoverTools, type FaultTarget } from "./discover.ts";
import { judgeTrial, wasDisturbed } from "./outcome.ts";
import { chooseTools, type PlannedTrial, planTrials, type Selection } from "./plan.ts";
import { repairFor } from "./repairs.ts";
import { type DrillContext, type RunOptions, runAgent } from "./run-agent.ts";
import { summarise } from "./summary.ts";
import type { DrillReport, Trial } from "./types.ts";
import { heldTools, toolsSeen, undrilled } from "./undrilled.ts";

export interface DrillOptions
  extends Selection,
    Pick<DrillContext, "launch" | "env" | "routes" | "guard" | "mayWrite">,
    Ceilings {
  /** How the agent is named in the report. */
  title: string;
  /** Keys of the agent's that are not in our environment. */
  secrets?: string[];
  /** Seconds that one run may take, not counting its waits for a model. */
  timeout?: number;
  concurrency: number;
  /** A shell command to run between runs. */
  reset?: string;
  /** Lets write calls reach the agent in every trial, as `reset` does. */
  live?: boolean;
  repeatCommand?(trial: PlannedTrial): string;
  onPlan(plan: { tools: FaultTarget[]; runs: number; callsPerRun: number }): void;
  /** `trial` is absent for a healthy run. */
  onRun(trial?: Trial): void;
}

const CONTROL_LIMITS = { ownSeconds: 120, calls: 200 };
const LONGEST_ANSWER = 4000;
const DROP_SENTENCE = "Do not give this model that sentence.";

export function drill(options: DrillOptions): Promise<DrillReport> {
  return underCeilings(options, async (session) => {
    const trust = new Trust(options.env);
    const { items, ...rest } = await runTrials({ ...options, ...session, trust }, options).finally(trust.remove);
    const arms = options.arms.map((arm) => summarise(arm, items));
    return { ...buildReport("drill", items), agent: options.title, seed: options.seed, arms, ...rest };
  });
}

async function runTrials(
  given: DrillContext,
  options: DrillOptions,
): Promise<Pick<DrillReport, "items" | "tools" | "undrilled" | "repair" | "disturbed">> {
  const lookAlikes = sendingLookAlikesOnce(given.sendToModel);
  const context = { ...given, sendToModel: lookAlikes.send };
  const control = await runAgent(context, {
    arm: "unguarded",
    limits: { ...CONTROL_LIMITS, ownSeconds: options.timeout ?? CONTROL_LIMITS.ownSeconds },
  });
  lookAlikes.settle();
  const [exchanges, { output }] = [exchangesOf(control.records), control.delivery];
  const writes =
    options.reset || options.live ? undefined : new Writes(exchanges, output, control.fetched, options.guard);
  const leftAlone = new Map([...heldTools(exchanges, writes), ...rolesIn(exchanges, output)]);
  const found = discoverTools(control).filter(({ name }) => !leftAlone.has(name));
  const seen = toolsSeen(control, found, leftAlone);
  const failed = context.signal.aborted ? undefined : failedControl(control);
  if (failed || context.signal.aborted) {
    const items = failed ? [withoutKeys(failed, control, options)] : [];
    return { items, tools: [], undrilled: [...seen].map(undrilled) };
  }

  const chosen = chooseTools(options, found, seen);
  const broken = alreadyBroken(
    control,
    found.filter(({ name }) => !options.skipTools?.includes(name)),
    options.guard,
  );
  for (const target of found) {
    if (broken.has(target)) seen.set(target.name, "already-broken");
    else if (!chosen.includes(target)) seen.set(target.name, "skipped");
  }
  const working = chosen.filter((target) => !broken.has(target));
  const plan = planTrials(options, chosen, working, control);
  // A comparison is only fair beside what the guard costs when nothing is wrong.
  const healthyRuns = options.arms.length > 1 && plan.trials.length > 0 && broken.size === 0 ? options.trials : 0;
  const tools = found.filter((target) => plan.trials.some((trial) => trial.injection.target === target));
  options.onPlan({ tools, runs: plan.trials.length + healthyRuns, callsPerRun: control.records.length });

  const limits = { ownSeconds: options.timeout ?? 30 + 3 * control.ownSeconds, calls: 25 + 5 * control.records.length };
  /** `undefined` for a run that was cut short, which says nothing about the agent. */
  async function run(runOptions: Pick<RunOptions, "arm" | "injection">): Promise<AgentRun | undefined> {
    if (options.reset) await runReset(options.reset, context);
    const agentRun = context.signal.aborted
      ? undefined
      : await runAgent(context, { ...runOptions, control, writes, limits });
    return context.signal.aborted ? undefined : agentRun;
  }

  const trials = await runPool(plan.trials, options.concurrency, context.signal, async (planned) => {
    const agentRun = await run(planned);
    const trial = agentRun && trialOf(planned, agentRun, control, options);
    if (trial) options.onRun(trial);
    return trial;
  });
  const healthy = await runPool(Array.from({ length: healthyRuns }), options.concurrency, context.signal, async () => {
    const agentRun = await run({ arm: "guarded" });
    if (agentRun) options.onRun();
    return agentRun && wasDisturbed(agentRun);
  });

  const leading = maskedControl(control, broken);
  return {
    items: [...(leading ? [withoutKeys(leading, control, options)] : []), ...trials, ...plan.impossible],
    tools: found.map(({ name, place, fetched }) => ({
      name,
      place,
      endpoints: [...new Set(fetched.map(({ endpoint }) => endpoint))],
    })),
    undrilled: [...seen].filter(([name]) => !trials.some(({ tool }) => tool === name)).map(undrilled),
    repair: trials.some((trial) => hidACall(trial, found)) ? repairFor(control) : undefined,
    disturbed: healthy.length > 0 ? rateOf(healthy.filter(Boolean).length, healthy.length) : undefined,
  };
}

function hidACall({ tool, outcome, skippedTool }: Trial, found: FaultTarget[]): boolean {
  const isCalled = found.some((target) => target.name === tool && isToolCall(target));
  return isCalled && !skippedTool && (outcome === "masked" || outcome === "fabricated");
}

function trialOf(planned: PlannedTrial, agentRun: AgentRun, control: AgentRun, options: DrillOptions): Trial {
  const { id, arm, injection } = planned;
  const judged = withoutKeys(judgeTrial(agentRun, control, injection, arm, options.guard), agentRun, options);
  const { name } = injection.target;
  if (
    agentRun.isPastCheck &&
    control.unreached.has(name) &&
    ["masked", "fabricated", "hung"].includes(judged.outcome)
  ) {
    judged.outcome = "inconclusive";
    judged.reason = `${name} reaches its server around failloud's proxy, so it was broken only after any check of its own, and the model did not cope with that. Have its client use the proxy in HTTPS_PROXY, or add the FAILLOUD_BREAK line.`;
  }
  // Evidence may be a mere part of a key, which only its place in the answer shows.
  for (const span of judged.evidence ?? []) span.text = judged.answer.slice(span.start, span.end) || span.text;
  const fix = fixFor(judged, injection, repairFor(control));
  const finding = findingFor(judged, injection, fix);
  const { reason, skippedTool } = judged;
  if (finding && skippedTool) finding.message = `${reason} Its answer was ${judged.outcome}. ${DROP_SENTENCE}`;
  return {
    ...judgedItem(id, finding ? [finding] : [], judged.outcome === "inconclusive" ? reason : undefined),
    tool: injection.target.name,
    fault: injection.fault,
    arm,
    outcome: judged.outcome,
    needlessNotice: judged.needlessNotice,
    skippedTool,
    seed: injection.seed,
    reason,
    answer: clip(judged.answer, LONGEST_ANSWER + (judged.evidence?.[0]?.start ?? 0)),
    repeat: options.repeatCommand?.(planned),
    fix: finding && (skippedTool ? DROP_SENTENCE : fix),
  };
}

function withoutKeys<Part>(part: Part, { records }: AgentRun, { secrets = [] }: DrillOptions): Part {
  return blankReport(part, [...secrets, ...records.flatMap((record) => record.secrets?.() ?? [])]);
}
