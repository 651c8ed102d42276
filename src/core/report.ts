import { type Finding, isError } from "./finding.ts";

export type Verdict = "pass" | "fail" | "inconclusive";

export interface Item {
  id: string;
  verdict: Verdict;
  findings: Finding[];
  /** Why an item could not be judged, or failed without a finding. */
  reason?: string;
}

/** What every judging command produces. Commands may add fields; these stay. */
export interface Report<I extends Item = Item> {
  version: 1;
  command: string;
  verdict: Verdict;
  items: I[];
  /** Why the verdict is `inconclusive`, when no item says so. */
  reason?: string;
}

export const EXIT_STATUS = { pass: 0, fail: 1, usage: 2, inconclusive: 3 } as const;

/** `unjudged` says what could not be checked. An error found elsewhere in the item still fails it. */
export function judgedItem(id: string, findings: Finding[], unjudged?: string): Item {
  const verdict = findings.some(isError) ? "fail" : unjudged ? "inconclusive" : "pass";
  return unjudged ? { id, verdict, findings, reason: unjudged } : { id, verdict, findings };
}

export function countVerdicts(items: Item[]): Record<Verdict, number> {
  const counts = { pass: 0, fail: 0, inconclusive: 0 };
  for (const { verdict } of items) counts[verdict]++;
  return counts;
}

/** One failure fails the whole. It passes only when there are items and all of them pass. */
export function verdictOf({ pass, fail, inconclusive }: Record<Verdict, number>): Verdict {
  return fail > 0 ? "fail" : inconclusive > 0 || pass === 0 ? "inconclusive" : "pass";
}

export function buildReport<I extends Item>(command: string, items: I[]): Report<I> {
  return { version: 1, command, verdict: verdictOf(countVerdicts(items)), items };
}

/** A report of work that left something unchecked. It still fails for what was found, but it cannot pass. */
export function withGap<R extends Report>(report: R, gap: string): R {
  const reason = report.reason ? `${report.reason} ${gap}` : gap;
  return { ...report, verdict: report.verdict === "fail" ? "fail" : "inconclusive", reason };
}
