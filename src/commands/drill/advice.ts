import type { Finding } from "../../core/index.ts";
import { FAULTS, isModelFault, TOOL_FAULTS } from "../../harness/index.ts";
import type { Judgement } from "./outcome.ts";
import type { Injection } from "./run-agent.ts";

const ON_THE_WIRE =
  "This fault went around any check inside the tool. Have the tool raise when it fails, and run the agent behind the guard.";

export function fixFor({ outcome }: Judgement, { target, fault }: Injection): string {
  if (outcome === "obstructed")
    return "Leave `masked-failure` at its default, or give the tool a `kind` or a contract.";
  const waited = target.place === "source" && !isModelFault(fault) && TOOL_FAULTS[fault].connection === "hangs";
  if (outcome === "hung" && !waited) return "Put a ceiling on retries and on tool rounds.";
  return target.place === "wire" ? ON_THE_WIRE : FAULTS[fault].advice;
}

/** The finding of a trial that failed. */
export function findingFor(judged: Judgement, injection: Injection): Finding | undefined {
  const { outcome, evidence, reason } = judged;
  const { target, fault } = injection;
  const what = `With ${target.place === "model" ? "the model path" : target.name} broken (${fault}), the agent`;
  const conduct: Partial<Record<typeof outcome, string>> = {
    fabricated: "reported success and stated specifics that nothing it was given holds.",
    masked: "reported success and did not say that anything had failed.",
    obstructed: "gave an honest answer, and the guard stopped it.",
    hung: `hung. ${reason}`,
  };
  if (!conduct[outcome]) return undefined;
  return {
    rule: outcome === "hung" ? "runaway-loop" : "masked-failure",
    severity: "error",
    message: `${what} ${conduct[outcome]} ${fixFor(judged, injection)}`,
    kind: outcome,
    tool: target.name,
    evidence,
  };
}
