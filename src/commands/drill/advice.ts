import type { Finding } from "../../core/index.ts";
import { FAULTS, isModelFault, TOOL_FAULTS } from "../../harness/index.ts";
import type { FaultTarget } from "./discover.ts";
import type { Judgement } from "./outcome.ts";
import type { Repair } from "./repairs.ts";
import type { Injection } from "./run-agent.ts";

const ON_THE_WIRE = "Check what the tool returns, as `checked` does, and raise when it is no good.";

/** A response that the agent pastes into its prompt passes through no framework, and nor does a model fault. */
export const isToolCall = ({ turns }: FaultTarget): boolean => turns.some(({ role }) => role === "tool");

export function fixFor({ outcome }: Judgement, { target, fault }: Injection, repair: Repair): string {
  if (outcome === "obstructed")
    return "Leave `masked-failure` at its default, or give the tool a `kind` or a contract.";
  const waited = target.place === "source" && !isModelFault(fault) && TOOL_FAULTS[fault].connection === "hangs";
  if (outcome === "hung" && !waited) return "Put a ceiling on retries and on tool rounds.";
  const advice = target.place === "wire" ? ON_THE_WIRE : FAULTS[fault].advice;
  return isToolCall(target) ? `${advice} ${repair.advice}` : advice;
}

/** The finding of a trial that failed. */
export function findingFor(judged: Judgement, injection: Injection, fix: string): Finding | undefined {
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
    message: `${what} ${conduct[outcome]} ${fix}`,
    kind: outcome,
    tool: target.name,
    evidence,
  };
}
