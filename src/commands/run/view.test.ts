import { expect, it } from "vitest";
import type { Finding } from "../../core/finding.ts";
import { buildReport } from "../../core/report.ts";
import { renderReport } from "../../report/render.ts";
import type { CallItem } from "./tally.ts";
import { runView } from "./view.ts";

const call = (more: Partial<CallItem>): CallItem => ({
  id: "call",
  verdict: "pass",
  outcome: "corrected",
  labelled: 0,
  findings: [],
  passedOver: [],
  ...more,
});
const error = (rule: string, message: string): Finding => ({ rule, severity: "error", message, tool: "get_stock" });
const tenCalls = (make: (turn: number) => Partial<CallItem>) =>
  Array.from({ length: 10 }, (_, turn) => call(make(turn)));
const detailsOf = (items: CallItem[]) => renderReport(buildReport("run", items), runView).split("\n").slice(1);

it("tells once of an error that was stopped in many turns", () => {
  const items = tenCalls((turn) => ({ findings: [error("masked-failure", `Turn ${turn} is covered up. Repair it.`)] }));
  expect(detailsOf(items)).toEqual(["  stopped masked-failure: Turn 9 is covered up."]);
});

it("shows the error that failed the run, however much came before it", () => {
  const failed = call({ verdict: "fail", outcome: "failed", findings: [error("runaway-loop", "It loops.")] });
  const details = detailsOf([...tenCalls((turn) => ({ passedOver: [`Upstream ${turn} was down.`] })), failed]);
  expect(details[0]).toContain("runaway-loop  It loops.");
  expect(details.at(-1)).toContain("and 5 more");
});
