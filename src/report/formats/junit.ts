import { countVerdicts, isError } from "../../core/index.ts";
import type { FlagFormat } from "../format.ts";
import { type Markup, markup } from "../markup.ts";
import type { Case } from "../view.ts";

export const junit: FlagFormat = {
  flag: "junit",
  help: "also write it as JUnit XML",
  to: "file",
  commands: ["drill", "scan", "test"],
  render({ report: { command, items, reason }, view: { cases = items, skipped = [] } }) {
    const name = `failloud ${command}`;
    const all: Case[] = reason ? [...cases, { id: "whole run", verdict: "inconclusive", findings: [], reason }] : cases;
    const { fail, inconclusive } = countVerdicts(all);
    const totals = markup`name="${name}" tests="${all.length + skipped.length}" failures="${fail}" errors="${inconclusive}" skipped="${skipped.length}"`;
    const testcase = (id: string, content?: Markup): Markup =>
      markup`    <testcase classname="${name}" name="${id}">${content}</testcase>\n`;
    const left = skipped.map((each) => testcase(each.id, markup`<skipped message="${each.reason}"/>`));
    return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals}>
${all.map((each) => testcase(each.id, problemOf(each)))}${left}  </testsuite>
</testsuites>`.source;
  },
};

/** A failed case is a `failure` and an inconclusive one an `error`, so that neither shows as green. */
function problemOf({ verdict, findings, reason, details }: Case): Markup | undefined {
  if (verdict === "pass") return undefined;
  const finding = findings.find(isError);
  const message = finding?.message ?? reason;
  return verdict === "fail"
    ? markup`<failure type="${finding?.rule}" message="${message}">${details}</failure>`
    : markup`<error type="inconclusive" message="${message}"/>`;
}
