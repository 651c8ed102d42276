import {
  allFindings,
  type CallRecord,
  describeCrash,
  type Exchange,
  type Finding,
  isBlank,
  isError,
  type ModelRequest,
} from "../../../core/index.ts";
import { readableText } from "../../../harness/index.ts";
import { finalAnswer } from "../../../judge/index.ts";
import { guardAnswer, type OutputResult, UNSEEN } from "../../../library/index.ts";
import type { Observation, TrialContext } from "./context.ts";

/** These fail a trial wherever they happen. Any other finding counts only if it is still in what was delivered. */
const FATAL = ["unknown-tool", "runaway-loop"];
const NO_UPSTREAM =
  "No upstream is named for this API, and the key is not of the provider's own form, so it was sent nowhere. Set `model.url`.";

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
  const drafted = draft?.data === undefined ? last?.reply?.text || draft?.text : JSON.stringify(draft.data);
  const initial = last && draft ? await classify(drafted ?? "", last.request) : undefined;

  // The output may be the target's own words, such as a receipt. So it is checked against the conversation only when the
  // model's answer had findings.
  const conversation = last && initial?.findings.length ? last.request : UNSEEN;
  const text = readableText(output);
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
    whyInconclusive: whyUnchecked(records),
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

function whyUnchecked(records: CallRecord[]): string | undefined {
  const [why] = records.flatMap(({ crashes, outcome, refusal, reason = "" }) => {
    if (refusal === "no-upstream") return NO_UPSTREAM;
    return outcome === "unjudged" ? reason : crashes.map(describeCrash);
  });
  return why === undefined ? undefined : `A model call could not be checked. ${why}`;
}
