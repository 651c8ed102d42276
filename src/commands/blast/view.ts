import { plural } from "../../core/index.ts";
import {
  andMore,
  type Block,
  dim,
  GAP,
  paragraph,
  present,
  type Section,
  strong,
  type Text,
  toned,
  type View,
} from "../../report/index.ts";
import type { Binding } from "./binding.ts";
import type { BlastReport, FileItem } from "./blast.ts";
import type { CallerItem, LedgerSummary } from "./history.ts";
import type { ToolUse } from "./tools.ts";

const MAX_SHOWN = 30;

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

export function blastView({ url, binding, items, ledger, searched, reason }: BlastReport): View {
  const files = items.filter((item) => "via" in item);
  const callers = items.filter((item) => item.kind === "caller");
  const unread = items.filter((item) => item.kind === "unread");
  const code = files.filter((file) => file.isCaller);
  const totals = present([
    `${plural(code.length, "caller")} in ${plural(searched.files, "file")} read, ${code.filter(({ tools }) => tools === "yes").length} with tools`,
    ledger && `${callers.length} in the ledger, ${callers.filter(({ withErrors }) => withErrors > 0).length} hit`,
    unread.length > 0 && `${unread.length} not read`,
  ]);
  const starters = files.filter((file) => !file.isCaller);
  return {
    headline: { text: totals.join("; "), notes: [reason] },
    sections: [
      { blocks: [paragraph(strong(url), " ", REACH[binding.reach](binding.addresses.join(" and ")))] },
      ...Object.entries(CALLERS).map(([use, heading]) => {
        return list(heading, code.filter(({ tools }) => tools === use).map(fileBlock));
      }),
      list("Sets the address, or starts a caller", starters.map(fileBlock)),
      ledgerSection(callers, ledger),
      table("When findings began", ledger?.findings.map(findingRow) ?? []),
      list(
        "Not read",
        unread.map(({ id, reason }) => paragraph(id, ": ", reason)),
      ),
    ],
  };
}

function list(heading: string, entries: Block[]): Section | false {
  const blocks = [...entries.slice(0, MAX_SHOWN), andMore(entries.length - MAX_SHOWN)];
  return entries.length > 0 && { heading: strong(heading), blocks };
}

function table(heading: string, rows: Text[][]): Section | false {
  const shown: Block = { kind: "table", rows: rows.slice(0, MAX_SHOWN) };
  return rows.length > 0 && { heading: strong(heading), blocks: [shown, andMore(rows.length - MAX_SHOWN)] };
}

function fileBlock({ id, kind, isCaller, tools, toolsLine, via }: FileItem): Block {
  const setting = kind === "document" ? "only mentions it" : `${kind}, ${LEADS_TO[tools]}`;
  const note = isCaller ? toolsLine !== undefined && `tools at line ${toolsLine}` : setting;
  const way = via.slice(0, -1).map(({ file, line, name }) => `${file}:${line}${name ? ` ${name}` : ""}`);
  return {
    kind: "paragraph",
    text: [`${id}:${via.at(-1)?.line}`, note && [GAP, dim(note)]],
    under: [way.length > 0 && paragraph(dim(`via ${way.join(" → ")}`))],
  };
}

function ledgerSection(callers: CallerItem[], ledger: LedgerSummary | undefined): Section | false {
  if (!ledger) return list("In the ledger", [paragraph("None was read, so who really called is unknown.")]);
  const heading = `In the ledger ${ledger.location}${ledger.since ? `, since ${minute(ledger.since)}` : ""}`;
  if (callers.length > 0) return table(heading, callers.map(callerRow));
  return list(heading, [paragraph(`No call went to it, and ${ledger.elsewhere} went to other upstreams.`)]);
}

function callerRow({ id, calls, withTools, withErrors, first, last }: CallerItem): Text[] {
  const hit = withErrors > 0 && [", ", toned("error", `${withErrors} with an error`)];
  return [id, [`${plural(calls, "call")}, ${withTools} with tools`, hit], dim(`${minute(first)} to ${minute(last)}`)];
}

function findingRow({ rule, severity, calls, first, last }: LedgerSummary["findings"][number]): Text[] {
  return [minute(first), toned(severity, severity), rule, `${plural(calls, "call")}, the latest at ${minute(last)}`];
}

function minute(iso: string): string {
  return `${iso.slice(0, 16)}Z`;
}
