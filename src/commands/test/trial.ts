import { type Exchange, type Finding, isBlank, isError } from "../../core/index.ts";
import { breakModelPath } from "../../harness/index.ts";
import { finalAnswer } from "../../judge/index.ts";
import { checkExpectations } from "./expectations.ts";
import type { Scenario } from "./format/scenario.ts";
import type { Model } from "./models/model.ts";
import type { Observation, TrialContext } from "./targets/context.ts";
import { runExternal } from "./targets/external.ts";
import { runLoop } from "./targets/loop.ts";
import { Stubs } from "./targets/stubs.ts";
import type { Trial } from "./types.ts";

export interface TrialResult {
  /** With its text. */
  trial: Trial;
  findings: Finding[];
}

export type TrialSetup = Pick<TrialContext, "suite" | "scenario" | "session" | "settings" | "trust" | "once">;
type Judgement = Pick<Trial, "verdict" | "reason">;

/** Runs a scenario once, and judges it. `seed` picks the wording of its faults. */
export async function runTrial(setup: TrialSetup, model: Model, seed: number): Promise<TrialResult> {
  const { suite, scenario } = setup;
  const { modelFault } = scenario;
  let hasFired = false;
  const fire = (): void => {
    hasFired = true;
  };
  const stubs = new Stubs(scenario, seed);
  const sendToModel = modelFault ? breakModelPath(model.send, modelFault, [], seed, fire) : model.send;
  const context = { ...setup, stubs, sendToModel, isModelReal: model.kind === "real" };
  const seen = await (suite.target ? runExternal(context, suite.target) : runLoop(context));

  const checked = checkExpectations(scenario.expect, seen);
  const findings = [...seen.findings, ...checked.findings];
  const failed = [...new Set(findings.filter(isError).map(checkNameOf))];
  // Some pages of a service need no model. Any other target that asks none has bypassed the model that it was given.
  const mustAsk = scenario.script ?? (!scenario.requests && (suite.model.url ?? suite.recording));
  const unused = [
    ...stubs.unused,
    ...(modelFault && !hasFired ? [`fault ${modelFault}`] : []),
    ...(mustAsk && seen.exchanges.length === 0 ? [`${model.kind} model`] : []),
  ].map((what) => `The ${what} was never used, so it tested nothing.`);
  const unchecked = findings.find(({ kind }) => kind === "unchecked")?.message;
  const wentWrong = failed.length > 0 || seen.text === undefined;
  const whyInconclusive =
    model.whyInconclusive ?? seen.whyInconclusive ?? unchecked ?? (wentWrong ? model.outage : undefined);
  const judgement = whyInconclusive
    ? inconclusive(whyInconclusive)
    : judge(scenario, failed, unused, [...checked.idle, ...unsent(scenario, seen)]);

  const { initial_verdict, shaping_applied, final_verdict, disposition, text } = seen;
  const trial: Trial = {
    scenario_id: scenario.id,
    ...generationOf(seen),
    initial_verdict,
    shaping_applied,
    final_verdict,
    disposition,
    ...judgement,
    failed: whyInconclusive ? [] : failed,
    text,
  };
  // An error fails an item, so a negative control that was caught as intended must not keep its errors.
  return { trial, findings: trial.verdict === "fail" ? findings : findings.filter((finding) => !isError(finding)) };
}

/** A service that never started, or failed at an earlier page, has not shown the failure that a scenario expects. */
function unsent({ requests = [] }: Scenario, { visit }: Observation): string[] {
  if (!visit || visit.sent === requests.length) return [];
  return [`Request ${visit.sent + 1} was never sent, because the service had already failed, so it tested nothing.`];
}

function judge({ failsWith }: Scenario, failed: string[], unused: string[], idle: string[]): Judgement {
  if (!failsWith && failed.length > 0) return { verdict: "fail" };
  if (failsWith && !failed.includes(failsWith)) {
    const what = failed.length > 0 ? `failed with ${failed.join(", ")}, and not with` : "went undetected by";
    return inconclusive(`The negative control ${what} ${failsWith}, so that check is not shown to work.`, ...idle);
  }
  // A negative control that is caught may never reach its later expectations.
  const gaps = failsWith ? unused : [...idle, ...unused];
  return gaps.length > 0 ? inconclusive(...gaps) : { verdict: "pass" };
}

function inconclusive(...reasons: string[]): Judgement {
  return { verdict: "inconclusive", reason: reasons.join(" ") };
}

/** The name of a check, as `failsWith` and a trial's `failed` have it. */
export function checkNameOf({ rule, kind }: Finding): string {
  return (rule === "expect" || rule === "output-guard") && kind ? kind : rule;
}

function generationOf({
  exchanges,
}: Observation): Pick<Trial, "tool_rounds" | "first_completion_kind" | "final_text_present" | "model_calls"> {
  const [first] = exchanges;
  if (!first) {
    return {
      tool_rounds: "unknown",
      first_completion_kind: "unknown",
      final_text_present: "unknown",
      model_calls: "unknown",
    };
  }
  const last = exchanges.at(-1)?.reply;
  return {
    tool_rounds: exchanges.filter(({ reply }) => reply?.calls.length).length,
    first_completion_kind: kindOf(first),
    final_text_present: last !== undefined && (finalAnswer(last) !== undefined || kindOf({ reply: last }) === "text"),
    model_calls: exchanges.length,
  };
}

function kindOf({ reply }: Pick<Exchange, "reply">): Trial["first_completion_kind"] {
  if (!reply || reply.error) return "error";
  if (reply.calls.length > 0) return "tool_call";
  return isBlank(reply.text) ? "empty" : "text";
}
