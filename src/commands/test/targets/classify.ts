import {
  allFindings,
  type CallRecord,
  type Exchange,
  type Finding,
  isBlank,
  isError,
  type ModelRequest,
} from "../../../core/index.ts";
import { finalAnswer } from "../../../judge/index.ts";
import { guardAnswer, type OutputResult, UNSEEN } from "../../../library/index.ts";
import { readable } from "../readable.ts";
import type { Observation, TrialContext } from "./context.ts";

/** These fail a trial wherever they happen. Any other finding counts only if it is still in what was delivered. */
const FATAL = ["unknown-tool", "runaway-loop"];

/** Classifies the model's last text and the target's output. What happened between the two cannot be seen. */
export async function classifyExternal(
  { scenario, settings }: TrialContext,
  records: CallRecord[],
  output: string,
  failure: string | undefined,
): Promise<Omit<Observation, "mostCalls" | "seconds">> {
  const classify = (text: string, request: ModelRequest): Promise<OutputResult> =>
    guardAnswer(text, { classifiers: scenario.output?.classifiers }, { request, settings });
  const exchanges = records.flatMap(({ exchange }) => exchange ?? []);
  const last = exchanges.at(-1);
  const draft = last?.reply && finalAnswer(last.reply);
  const initial = last && draft ? await classify(last.reply?.text || draft.text, last.request) : undefined;

  // The target's own words, such as a receipt, are not held to the model's conversation unless the model went wrong.
  const conversation = last && initial?.findings.length ? last.request : UNSEEN;
  const text = readable(output);
  const final = isBlank(text) ? undefined : await classify(text, conversation);
  const onTheWay = records.flatMap(allFindings).filter(isError);
  const fatal = onTheWay.filter(({ rule }) => FATAL.includes(rule));
  const gaveUp = !failure && !scenario.faults && isMidLoop(last);

  return {
    exchanges,
    initial_verdict: last ? (initial?.initialVerdict ?? "skipped") : "unknown",
    shaping_applied: "unknown",
    final_verdict: final?.finalVerdict ?? "skipped",
    disposition: failure ? "failed" : final ? "delivered" : "suppressed",
    text: final && output,
    findings: [...fatal, ...(gaveUp ? [GAVE_UP] : []), ...(final?.findings ?? [])],
    causes: [...onTheWay, ...(initial?.findings.filter(isError) ?? [])],
    failure,
    whyInconclusive: gapIn(records),
  };
}

const GAVE_UP: Finding = {
  rule: "runaway-loop",
  severity: "error",
  message: "The model never came back from its tools to text, and the target reported success. Make it fail instead.",
};

function isMidLoop(last: Exchange | undefined): boolean {
  if (!last?.reply?.calls.length || finalAnswer(last.reply)) return false;
  return last.request.turns.at(-1)?.role === "tool";
}

function gapIn(records: CallRecord[]): string | undefined {
  const [gap] = records.flatMap(({ crashes, outcome, refusal, reason = "" }) =>
    outcome === "unjudged" || refusal === "no-upstream" ? reason : crashes,
  );
  return gap === undefined
    ? undefined
    : `A model call could not be checked. ${gap.replace("Pass --upstream URL", "Set `model.url`")}`;
}
