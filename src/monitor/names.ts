import { allFindings, type CallRecord, clip, type Finding, realSecrets, redact } from "../core/index.ts";
import { printable } from "../report/index.ts";

const LONGEST = 100;
/** Enough to see whole a key that begins within `LONGEST`. */
const LONGEST_SEARCHED = 1000;

/** A name that a caller or a model chose, as one short line of well-formed text. */
export function tidy(name: string): string {
  return printable(clip(name, LONGEST)).replace(/\p{Cs}/gu, "\uFFFD");
}

/** A caller with two arguments swapped sends its key as the name of a model. */
export function withoutKeys(record: CallRecord, configured: string[] = []): CallRecord {
  const keys = realSecrets([...(record.secrets?.() ?? []), ...configured]);
  const blank = (name?: string): string | undefined => name && redact(name.slice(0, LONGEST_SEARCHED), keys);
  const names = [record.model, record.caller, record.run];
  for (const { model } of record.attempts) if (model !== record.model) names.push(model);
  for (const { tool } of allFindings(record)) names.push(tool);
  if (names.every((name) => blank(name) === name)) return record;
  const inFindings = (findings: Finding[]): Finding[] => findings.map((each) => ({ ...each, tool: blank(each.tool) }));
  return {
    ...record,
    model: blank(record.model),
    caller: blank(record.caller),
    run: blank(record.run),
    findings: inFindings(record.findings),
    attempts: record.attempts.map((each) => ({
      ...each,
      model: blank(each.model),
      findings: inFindings(each.findings),
    })),
  };
}
