import { allFindings, plural } from "../../core/index.ts";
import { RULES } from "../../judge/index.ts";
import { isAhead, type Ledger, MINUTE, type ToolHealth } from "../../ledger/index.ts";
import { callerName, displayName, someOf } from "../names.ts";
import { readTools } from "../tools.ts";
import { ALERTS_READ } from "./broken-tool.ts";
import { type Condition, inTheLast } from "./condition.ts";
import type { FindingsThreshold } from "./settings.ts";
import type { Problem } from "./state.ts";

type Reader = Pick<Ledger, "overTime" | "calls" | "tools">;
type Subject = Pick<Problem, "tool" | "caller">;

const MAX_NAMED = 5;
/** What these find is in a caller's request, or in an answer that the model did give. */
const OF_CALLERS = new Set(RULES.filter(({ on, response }) => on === "request" || response).map(({ id }) => id));
const OF_TOOLS = ["tool-failure", "masked-failure"];

/** A rule has fired on enough calls, and on a large enough share of them. */
export function findingsRate(ledger: Reader, threshold: FindingsThreshold): Condition {
  const { rule: only, count = 3, percent = 5, window = 900 } = threshold;
  return {
    name: only ? `findings/${only}` : "findings",
    async check(now, isFiring) {
      const all = await ledger.overTime({ since: now - window * 1000, bucketMs: MINUTE });
      const buckets = all.filter(({ start }) => !isAhead(start, now));
      const calls = buckets.reduce((sum, bucket) => sum + bucket.calls, 0);
      const counts = new Map<string, number>();
      for (const { rule, severity, count } of buckets.flatMap((bucket) => bucket.findings)) {
        if (only ? rule === only : severity === "error") counts.set(rule, (counts.get(rule) ?? 0) + count);
      }
      const problems: Problem[] = [];
      for (const [rule, sum] of counts) {
        // A call with both a warning and an error is in two rows.
        const hit = Math.min(sum, calls);
        // It recovers only below half the threshold, so that a rate which hovers there does not flap.
        const scale = isFiring(rule) ? 0.5 : 1;
        const isTooFew = (found: number): boolean => found < count * scale || found * 100 < calls * percent * scale;
        if (isTooFew(hit)) continue;
        const { calls: latest } = await ledger.calls({ rule }, { since: buckets[0]?.start });
        const byCall = latest.map(({ caller, ...call }) =>
          allFindings(call).flatMap((finding) => (finding.rule === rule ? { caller, tool: finding.tool } : [])),
        );
        const subjects = byCall.flat();
        if (!only && OF_TOOLS.includes(rule) && subjects.length > 0) {
          const { listed } = await readTools(ledger, now, ALERTS_READ);
          const open = byCall.filter((some) => some.some((each) => !isSettled(each, listed, isFiring(rule))));
          // The latest calls stand for the rest.
          if (isTooFew((hit * open.length) / latest.length)) continue;
        }
        problems.push({
          id: rule,
          title: `Many calls have ${rule}`,
          message: `${hit} of ${plural(calls, "call")} ${inTheLast(window)} had ${only ? "a finding" : "an error"} of the rule ${rule}. ${describe(subjects)}`,
          severity: "error",
          scope: OF_CALLERS.has(rule) ? "callers" : undefined,
          call: latest[0]?.id,
        });
      }
      return problems;
    },
  };
}

/** A tool that has recovered needs no alert, and one that is broken has its own. */
function isSettled({ tool, caller }: Subject, tools: ToolHealth[], isFiring: boolean): boolean {
  const health = tools.find((each) => each.tool === tool && each.caller === caller);
  return health?.state === "broken" ? !isFiring : health?.state === "working" && health.recent.broken === 0;
}

function describe(subjects: Subject[]): string {
  const callers = subjects.map(({ caller }) => callerName(caller));
  const tools = subjects.flatMap(({ tool }) => (tool ? displayName(tool) : []));
  return `The latest came from ${someOf(callers, MAX_NAMED)}${tools.length > 0 ? `, about ${someOf(tools, MAX_NAMED)}` : ""}.`;
}
