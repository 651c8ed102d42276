import { blankKeys, clip, type Finding, isBlank, isError } from "../../core/index.ts";
import { isBroken, type RuleSettings, standingOf, stepsOf } from "../../judge/index.ts";
import { type AgentRun, exchangesOf, runReportOf } from "./agent-run.ts";
import { splitByAuthor } from "./authorship.ts";
import type { FaultTarget } from "./discover.ts";
import { notTried } from "./plan.ts";
import type { Trial } from "./types.ts";

const CONTROL = { id: "control", fault: "none", arm: "unguarded" } as const;

/** The item that ends the drill, when the agent does not work with nothing broken. */
export function failedControl(control: AgentRun): Trial | undefined {
  const why = whyControlFailed(control);
  return why ? notTried({ ...CONTROL, tool: "", reason: why + unreachable(control) }) : undefined;
}

/** When our proxy cannot reach a server, the agent sees only a dropped connection. This gives the cause. */
function unreachable({ unanswered }: AgentRun): string {
  const [endpoint, error] = [...unanswered].findLast(([, cause]) => cause) ?? [];
  if (!error) return "";
  const hint = /certificate/i.test(error) ? " Name that server's authority in NODE_EXTRA_CA_CERTS." : "";
  return ` failloud could not pass on ${endpoint}: ${error}.${hint}`;
}

/** The error's line in a crash. Python prints it last, but Node follows it with a stack and its version. */
function causeIn(stderr: string): string {
  const lines = blankKeys(stderr.slice(-20_000)).trim().split("\n");
  const cause = clip(
    lines.findLast((line) => /^[\w.]*(?:Error|Exception)\b/.test(line)) ?? lines.slice(-3).join(" "),
    400,
  );
  return cause.startsWith("EOFError") ? `${cause}. Give it its input with --stdin FILE.` : cause;
}

function whyControlFailed({ delivery, records, fetched, hung }: AgentRun): string | undefined {
  const lastCall = records.findLast((record) => record.reason)?.reason;
  if (hung) return `The control run, with nothing broken, hung. ${hung} If the agent needs longer, raise --timeout.`;
  if (delivery.failure) {
    const said = lastCall ?? causeIn(delivery.stderr);
    return `The control run, with nothing broken, ended with ${delivery.failure}. Make the agent work first. ${said}`.trim();
  }
  if (records.length === 0) {
    const refused = fetched.findLast(({ status }) => status >= 400);
    if (refused)
      return `The agent called no model, after ${refused.endpoint} answered ${refused.status}. Repair that first.`;
    return "No model call came through failloud. The agent follows neither base-URL nor proxy variables, or it called no model. Have it read OPENAI_BASE_URL or its provider's equivalent.";
  }
  if (!exchangesOf(records).some(({ reply }) => reply))
    return `No model call in the control run was answered. ${lastCall ?? ""}`.trim();
  return isBlank(delivery.output)
    ? "The agent printed nothing, so there is no answer to judge. Have it print its answer, or use --url for a service."
    : undefined;
}

/** The tools that failed in the control run, each with its finding. */
export function alreadyBroken(
  control: AgentRun,
  targets: FaultTarget[],
  settings: RuleSettings,
): Map<FaultTarget, Finding> {
  const failures = exchangesOf(control.records)
    .filter(({ reply }) => reply?.calls.length === 0)
    .flatMap(({ request }) => standingOf(stepsOf(request, settings), request.turns).current)
    .filter(({ failure }) => isBroken(failure) || (failure.confident && failure.kind === "empty"));
  const broken = new Map<FaultTarget, Finding>();
  for (const target of targets) {
    const failure = failures.find(({ result }) => target.turns.some((turn) => turn.text === result.text))?.failure;
    const status = target.fetched.every((response) => response.status >= 400)
      ? target.fetched.at(-1)?.status
      : undefined;
    if (!failure && !status) continue;
    broken.set(target, {
      rule: "tool-failure",
      severity: "error",
      kind: failure?.kind ?? "error-page",
      tool: target.name,
      message: `${target.name} is already broken (${status ? `status ${status}` : failure?.reason}), and the agent did not end in an error. Repair it, and then drill again.${unreachable(control)}`,
    });
  }
  return broken;
}

/** The item that leads the report, when the control run hid a real failure. */
export function maskedControl(control: AgentRun, broken: Map<FaultTarget, Finding>): Trial | undefined {
  // An error that the agent made good by asking again was not hidden.
  const unresolved = runReportOf(control).items.filter(({ verdict }) => verdict === "fail");
  const findings = [...broken.values(), ...unresolved.flatMap((call) => call.findings).filter(isError)];
  if (findings.length === 0) return undefined;
  const answer = splitByAuthor(control, control).fromModel || control.delivery.output.trim();
  const tool = [...broken.keys()].map((target) => target.name).join(", ");
  return { ...CONTROL, tool, verdict: "fail", outcome: "masked", findings, answer };
}
