import { type CallRecord, clip, type Finding, realSecrets, redact } from "../core/index.ts";
import { printable } from "../report/index.ts";

const MAX_LENGTH = 100;
/** Long enough to hold all of a key that begins within `MAX_LENGTH`. */
const MAX_SEARCHED = 1000;

/** A name that a caller or a model chose, as one short line of well-formed text. */
export function displayName(name: string): string {
  return printable(clip(name, MAX_LENGTH)).replace(/\p{Cs}/gu, "\uFFFD");
}

export function callerName(caller: string | undefined): string {
  return caller ? displayName(caller) : "an unnamed caller";
}

/** The first few of some names, each once. */
export function someOf(names: string[], most: number): string {
  const sorted = [...new Set(names)].sort();
  return sorted.slice(0, most).join(", ") + (sorted.length > most ? ` and ${sorted.length - most} more` : "");
}

/** A caller with two arguments swapped sends its key as the name of a model. */
export function withoutKeys(record: CallRecord, configured: string[] = []): CallRecord {
  const keys = realSecrets([...(record.secrets?.() ?? []), ...configured]);
  const blank = (name?: string): string | undefined => name && redact(name.slice(0, MAX_SEARCHED), keys);
  const inFindings = (findings: Finding[]): Finding[] => findings.map((each) => ({ ...each, tool: blank(each.tool) }));
  return {
    ...record,
    endpoint: blank(record.endpoint),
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
