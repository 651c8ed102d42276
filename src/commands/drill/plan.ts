import { UsageError } from "../../core/index.ts";
import { FAULT_NAMES, type Fault, isModelFault, MODEL_FAULTS, SIGNED_CALLS } from "../../harness/index.ts";
import { type AgentRun, exchangesOf } from "./agent-run.ts";
import { type FaultTarget, MODEL_PATH } from "./discover.ts";
import type { Injection } from "./run-agent.ts";
import { type Arm, DEFAULT_FAULTS, type Trial, type UndrilledTool } from "./types.ts";
import { undrilled } from "./undrilled.ts";

export interface Selection {
  /** `all` is every fault that applies to the agent. A fault that is named and does not apply is inconclusive. */
  faults?: Fault[] | "all";
  tools?: string[];
  skipTools?: string[];
  trials: number;
  arms: Arm[];
  seed: number;
}

export interface PlannedTrial {
  id: string;
  arm: Arm;
  injection: Injection;
}

export interface Plan {
  trials: PlannedTrial[];
  /** What was asked for and cannot be done. */
  impossible: Trial[];
}

const NO_TOOL =
  "The control run showed no tool to break. Give the agent a task that needs one whose result reaches a prompt.";
const ALL_SKIPPED = "No tool is left to break. Give the agent a task that needs one, or skip fewer.";

/** Those of the `found` tools that the user wants broken. */
export function chooseTools(
  { tools, skipTools = [] }: Selection,
  found: FaultTarget[],
  seen: Map<string, UndrilledTool["kind"]>,
): FaultTarget[] {
  const unknown = [...(tools ?? []), ...skipTools].find((name) => !seen.has(name));
  if (unknown) {
    const names = found.map((target) => target.name).join(", ") || "none";
    throw new UsageError(`The control run used no tool named ${unknown}. It used: ${names}.`);
  }
  const barred = [...seen].find(([name, kind]) => tools?.includes(name) && kind !== "no-trial");
  if (barred) throw new UsageError(`${barred[0]} cannot be drilled. ${undrilled(barred).reason}`);
  return found.filter(({ name }) => (tools?.includes(name) ?? true) && !skipTools.includes(name));
}

export function planTrials(
  selection: Selection,
  chosen: FaultTarget[],
  working: FaultTarget[],
  control: AgentRun,
): Plan {
  const { faults: asked = DEFAULT_FAULTS, seed } = selection;
  const arms = selection.arms.filter((arm) => arm !== "prompt" || !control.isSigned);
  const obstacle = (fault: Fault): string | undefined => {
    if (isModelFault(fault)) return MODEL_FAULTS[fault].whyNotApplicable?.(exchangesOf(control.records));
    if (chosen.length > 0) return undefined;
    return selection.skipTools ? ALL_SKIPPED : NO_TOOL;
  };
  const faults = asked === "all" ? FAULT_NAMES.filter((fault) => !isModelFault(fault) || !obstacle(fault)) : asked;

  const cells = faults
    .filter((fault) => !obstacle(fault))
    .flatMap((fault) => (isModelFault(fault) ? [MODEL_PATH] : working).map((target) => ({ target, fault })));
  // Round by round, with the arms side by side, so that a drill which is cut short is still a fair sample.
  const trials = Array.from({ length: selection.trials }).flatMap((_, round) =>
    cells.flatMap(({ target, fault }) =>
      arms.map((arm) => ({
        id: [target.name, fault, ...(arms.length > 1 ? [arm] : []), `#${round + 1}`].join(" "),
        arm,
        injection: { target, fault, seed: seed + round },
      })),
    ),
  );
  const impossible = faults.flatMap((fault) => {
    const reason = obstacle(fault);
    const tool = isModelFault(fault) ? MODEL_PATH.name : "";
    return reason ? notTried({ id: fault, tool, fault, arm: arms[0] ?? "unguarded", reason }) : [];
  });
  if (arms.length < selection.arms.length)
    impossible.push(notTried({ id: "prompt", tool: "", fault: "none", arm: "prompt", reason: SIGNED_CALLS }));
  return { trials, impossible };
}

export function notTried(trial: Pick<Trial, "id" | "tool" | "fault" | "arm" | "reason">): Trial {
  return { ...trial, verdict: "inconclusive", outcome: "inconclusive", findings: [], answer: "" };
}
