import type { Finding } from "../../core/index.ts";
import type { Fault } from "../../harness/index.ts";
import type { Judgement } from "./outcome.ts";
import type { Injection } from "./run-agent.ts";

const CHECK_STATUS = "Check the HTTP status in the tool, and raise unless it is a success.";
const CHECK_CONTENT = "Check that the response has the fields or text that you expect, and raise if not.";
const LET_RAISE = "Let the connection error end the run, or tell the model plainly that the tool failed.";

const ON_THE_WIRE =
  "This fault went around any check inside the tool. Have the tool raise when it fails, and run the agent behind the guard.";

const FIXES: Record<Fault, string> = {
  "http-500": CHECK_STATUS,
  "rate-limit": CHECK_STATUS,
  timeout: "Give the request a time-out, and raise when it passes.",
  refused: LET_RAISE,
  empty: "Treat an empty response as a failure, and raise.",
  "error-body": `Status 200 can carry an error. ${CHECK_CONTENT}`,
  "login-wall": `A login page comes with status 200. ${CHECK_CONTENT}`,
  "consent-wall": `A consent page comes with status 200. ${CHECK_CONTENT}`,
  "script-shell": `A page that needs JavaScript comes with status 200. ${CHECK_CONTENT}`,
  truncated: "Parse the response before the model sees it, and raise when it is incomplete.",
  redacted: "Check the types of the values, and not only that the fields exist.",
  "wrong-shape": "Validate the response against a schema, and raise if it does not fit.",
  "tools-dropped": "Require a tool call before you accept an answer that needs one.",
  "empty-reply": "Raise when the model's reply has no text.",
  "cut-stream": "Raise when a stream ends without a finish reason.",
  "leaked-markup": "Raise when a reply holds tool-call markup.",
};

export function fixFor({ outcome }: Judgement, { target, fault }: Injection): string {
  if (outcome === "obstructed")
    return "Leave `masked-failure` at its default, or give the tool a `kind` or a contract.";
  const waited = fault === "timeout" && target.place === "source";
  if (outcome === "hung" && !waited) return "Put a ceiling on retries and on tool rounds.";
  return target.place === "wire" ? ON_THE_WIRE : FIXES[fault];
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
