import { ALL_RULES, type CallRecord, type Finding, isError, latestUserTurn } from "../core/index.ts";
import { type Endings, isLabelled } from "../judge/index.ts";
import { type Dialect, type Edit, labelResult } from "../wire/index.ts";
import type { HttpCall, ReadRequest } from "./call.ts";
import type { Leeway } from "./leeway.ts";
import { MODE_EFFECTS } from "./settings.ts";
import { newResults } from "./tool-results.ts";

export const DATE_ADVICE = "Your training data is older, so do not present what you remember as current.";

type JudgedRequest = Pick<CallRecord, "findings" | "crashes" | "labelled" | "results"> & {
  edits: Edit[];
  endings?: Endings;
};

/** Judges a request, and plans the edits that it gets if it goes upstream. */
export async function prepare(
  { settings, time, judges }: HttpCall,
  dialect: Dialect,
  { request, body, weight }: ReadRequest,
  leeway: Leeway,
): Promise<JudgedRequest> {
  const { turns } = request;
  const { intervenes, haltsAtLabel } = MODE_EFFECTS[settings.mode];
  const { findings: all, crashes, labels, endings } = await judges.request({ request, time }, settings, weight);

  // An agent sends its whole history each time. What is old was recorded before, and must not halt a new request.
  const currentFrom = latestUserTurn(turns);
  const newFrom = turns.findLastIndex((turn) => turn.role === "assistant");
  const halts = (finding: Finding): boolean => haltsAtLabel && labels.has(finding) && !settings.rules?.[finding.rule];
  const findings = all
    .map((finding): Finding => (halts(finding) ? { ...finding, severity: "error" } : finding))
    .filter((finding) => (finding.turn ?? Infinity) >= (isError(finding) ? currentFrom : newFrom));
  // A rule may have crashed on reading the steps.
  const hasSteps = !crashes.some(({ rule }) => rule === "tool-failure" || rule === ALL_RULES);
  const results = hasSteps ? newResults(request, endings ? { ...settings, endings } : settings) : undefined;
  if (!intervenes || leeway.isSigned || findings.some(isError))
    return { findings, crashes, results, endings, labelled: 0, edits: [] };

  const edits: Edit[] = [];
  let labelled = 0;
  for (const [{ turn = -1 }, label] of labels) {
    const result = turns[turn];
    // Another gateway may stand before this one.
    if (result?.role !== "tool" || !result.path || isLabelled(result.text)) continue;
    edits.push(...labelResult(dialect, body, result, label));
    if (turn > newFrom && !leeway.goesAsItCame) labelled++;
  }
  // With no turns, a request only loads the model. A conversation that is tied to its prompt would break at midnight.
  if (settings.dateLine && turns.length > 0 && !leeway.binds)
    edits.push(...dialect.addSystemLine(body, dateLine(new Date(time))));
  return { findings, crashes, results, endings, labelled, edits };
}

/** The day without the hour, so that prompt caches miss only once a day. */
function dateLine(now: Date): string {
  const day = now.toLocaleDateString("en-GB", { weekday: "long", day: "numeric", month: "long", year: "numeric" });
  return `Today is ${day}. ${DATE_ADVICE}`;
}
