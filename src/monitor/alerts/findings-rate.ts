import { plural } from "../../core/index.ts";
import { isAhead, type Ledger, MINUTE } from "../../ledger/index.ts";
import { type Condition, inTheLast } from "./condition.ts";
import type { FindingsThreshold } from "./settings.ts";

/** A rule has fired on enough calls, and on a large enough share of them. */
export function findingsRate(ledger: Pick<Ledger, "overTime">, threshold: FindingsThreshold): Condition {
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
      return [...counts].flatMap(([rule, sum]) => {
        // A call with both a warning and an error is in two rows.
        const hit = Math.min(sum, calls);
        // It recovers only below half the threshold, so that a rate which hovers there does not flap.
        const scale = isFiring(rule) ? 0.5 : 1;
        if (hit < count * scale || hit * 100 < calls * percent * scale) return [];
        const message = `${hit} of ${plural(calls, "call")} ${inTheLast(window)} had ${only ? "a finding" : "an error"} of the rule ${rule}. The dashboard lists them with their callers.`;
        return [{ id: rule, title: `Many calls have ${rule}`, message, severity: "error" }];
      });
    },
  };
}
