import { plural } from "../../core/index.ts";
import { COLOURS, type Paint, printable } from "../../report/index.ts";
import type { Binding } from "./binding.ts";
import type { BlastReport, FileItem } from "./blast.ts";
import type { CallerItem, LedgerSummary } from "./history.ts";
import type { ToolUse } from "./tools.ts";

const MOST_SHOWN = 30;

const REACH: Record<Binding["reach"], (addresses: string) => string> = {
  loopback: (addresses) => `listens on ${addresses} only: its direct callers are on this machine.`,
  network: (addresses) => `listens on ${addresses}: other machines may call it too, and their files are not seen here.`,
  closed: () => "has no listener on this machine now, so who can reach it is unknown.",
  remote: () => "is not this machine, so what it is bound to is unknown. Run blast there too.",
  unknown: () => "is on this machine, and what it is bound to could not be read.",
};

const CALLERS: Record<ToolUse, string> = {
  yes: "Sends tools",
  unknown: "Sends tools if its callers give some",
  no: "No tools seen",
};

const LEADS_TO: Record<ToolUse, string> = {
  yes: "leads to tools",
  unknown: "not followed to any code",
  no: "leads to no tools",
};

export function renderBlast(report: BlastReport, paint: Paint): string {
  const { url, binding, items, ledger, searched, verdict, reason } = report;
  const files = items.filter((item) => "via" in item);
  const callers = items.filter((item) => item.kind === "caller");
  const unread = items.filter((item) => item.kind === "unread");
  const section = (title: string, entries: string[]): string[] => {
    const more =
      entries.length > MOST_SHOWN ? [`  … and ${entries.length - MOST_SHOWN} more. --json lists them all.`] : [];
    return entries.length > 0 ? [paint("bold", title), ...entries.slice(0, MOST_SHOWN), ...more, ""] : [];
  };
  const code = files.filter((file) => file.isCaller);
  const totals = [
    `${plural(code.length, "caller")} in ${plural(searched.files, "file")} read, ${code.filter(({ tools }) => tools === "yes").length} with tools`,
    ...(ledger
      ? [`${callers.length} in the ledger, ${callers.filter(({ withErrors }) => withErrors > 0).length} hit`]
      : []),
    ...(unread.length > 0 ? [`${unread.length} not read`] : []),
  ];
  return [
    `${paint("bold", url)} ${REACH[binding.reach](binding.addresses.join(" and "))}`,
    "",
    ...Object.entries(CALLERS).flatMap(([use, title]) =>
      section(
        title,
        code.filter(({ tools }) => tools === use).map((file) => fileLines(file, paint)),
      ),
    ),
    ...section(
      "Sets the address, or starts a caller",
      files.filter((file) => !file.isCaller).map((file) => fileLines(file, paint)),
    ),
    ...section(ledgerTitle(ledger), ledgerLines(callers, ledger, paint)),
    ...section(
      "When findings began",
      (ledger?.findings ?? []).map((found) => findingLine(found, paint)),
    ),
    ...section(
      "Not read",
      unread.map(({ id, reason = "" }) => `  ${printable(id)}: ${printable(reason)}`),
    ),
    `${paint(["bold", COLOURS[verdict]], verdict.toUpperCase())}  ${totals.join("; ")}`,
    ...(reason ? [reason] : []),
  ].join("\n");
}

function fileLines({ id, kind, isCaller, tools, toolsLine, via }: FileItem, paint: Paint): string {
  const setting = kind === "document" ? "only mentions it" : `${kind}, ${LEADS_TO[tools]}`;
  const note = isCaller ? toolsLine && `tools at line ${toolsLine}` : setting;
  const head = `  ${printable(id)}:${via.at(-1)?.line}${note ? `  ${paint("dim", note)}` : ""}`;
  const way = via.slice(0, -1).map(({ file, line, name }) => `${file}:${line}${name ? ` ${name}` : ""}`);
  return way.length > 0 ? `${head}\n    ${paint("dim", printable(`via ${way.join(" → ")}`))}` : head;
}

function ledgerTitle(ledger?: LedgerSummary): string {
  if (!ledger) return "In the ledger";
  return `In the ledger ${printable(ledger.location)}${ledger.since ? `, since ${minute(ledger.since)}` : ""}`;
}

function ledgerLines(callers: CallerItem[], ledger: LedgerSummary | undefined, paint: Paint): string[] {
  if (!ledger) return ["  None was read, so who really called is unknown."];
  if (callers.length === 0) return [`  No call went to it, and ${ledger.elsewhere} went to other upstreams.`];
  const width = Math.min(
    40,
    callers.reduce((most, { id }) => Math.max(most, id.length), 0),
  );
  return callers.map(({ id, calls, withTools, withErrors, first, last }) => {
    const hit = withErrors > 0 ? `, ${paint("red", `${withErrors} with an error`)}` : "";
    const when = paint("dim", `${minute(first)} to ${minute(last)}`);
    return `  ${printable(id).padEnd(width)}  ${plural(calls, "call")}, ${withTools} with tools${hit}  ${when}`;
  });
}

function findingLine({ rule, severity, calls, first, last }: LedgerSummary["findings"][number], paint: Paint): string {
  const label = `${paint(COLOURS[severity], severity.padEnd(7))} ${printable(rule)}`;
  return `  ${minute(first)}  ${label}  ${plural(calls, "call")}, the latest at ${minute(last)}`;
}

function minute(iso: string): string {
  return `${iso.slice(0, 16)}Z`;
}
