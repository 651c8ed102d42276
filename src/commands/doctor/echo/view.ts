import { countVerdicts } from "../../../core/index.ts";
import {
  type Block,
  dim,
  GAP,
  paragraph,
  type Section,
  type Span,
  strong,
  type Text,
  totalsText,
  type View,
} from "../../../report/index.ts";
import type { Change, EchoItem, EchoReport } from "./types.ts";

const MAX_CHECKS_NAMED = 3;
const ORDER: Change["change"][] = ["dropped", "rewritten", "added"];

/** A proxy does the same to many requests, so each change and finding is shown once, with the checks that saw it. */
export function echoView({ proxy, api, upstreamApi, items, reason }: EchoReport): View {
  if (reason) return { headline: { text: reason }, sections: [] };
  const dialects =
    api === upstreamApi
      ? `speaks ${api} on both sides.`
      : `translates ${api} to ${upstreamApi}, so bodies are compared by meaning.`;
  const retries = grouped(items, ({ arrivals }) => (arrivals > 1 ? [arrivals] : [])).map(([arrivals, ids]) =>
    paragraph(`Sent to the upstream ${arrivals} times`, GAP, seenIn(ids)),
  );
  const findings = grouped(items, (item) => item.findings)
    .sort(([a], [b]) => a.severity.localeCompare(b.severity))
    .map(([finding, ids]): Block => ({ kind: "finding", finding, note: seenIn(ids) }));
  const unchecked = grouped(items, (item) => (item.reason ? [item.reason] : [])).map(([why, ids]) =>
    paragraph(`${ids.join(", ")}: ${why}`),
  );
  return {
    headline: { text: totalsText(countVerdicts(items), "check") },
    sections: [
      { blocks: [paragraph(strong(proxy), " ", dialects)] },
      section("On the way to the upstream", [changesOf(items, "request")]),
      section("On the way back", [changesOf(items, "reply")]),
      section("Retries", retries),
      section("What that does to an agent", findings),
      section("Not checked", unchecked),
    ],
  };
}

function section(heading: string, blocks: Block[]): Section | false {
  return blocks.length > 0 && { heading: strong(heading), blocks };
}

function changesOf(items: EchoItem[], direction: Change["direction"]): Block {
  const changes = grouped(items, (item) => item.changes.filter((change) => change.direction === direction)).sort(
    ([a], [b]) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change) || a.part.localeCompare(b.part),
  );
  // Proxies add dozens of headers, which would bury the rest.
  const added = changes.filter(([{ change, part }]) => change === "added" && part === "header");
  const rows = changes
    .filter((each) => !added.includes(each))
    .map(([{ change, part, path, from, to }, ids]): Text[] => {
      return [change, part, [path, from && `: ${from}`, to && ` → ${to}`, GAP, seenIn(ids)]];
    });
  if (added.length > 0) rows.push(["added", "header", added.map(([{ path }]) => path).join(", ")]);
  return rows.length > 0 ? { kind: "table", rows } : paragraph("No change was seen.");
}

function seenIn(ids: string[]): Span {
  return dim(ids.length > MAX_CHECKS_NAMED ? `(${ids.length} checks)` : `(${ids.join(", ")})`);
}

/** Each distinct entry, with the ids of the items that have it. */
function grouped<T>(items: EchoItem[], entriesOf: (item: EchoItem) => T[]): [T, string[]][] {
  const groups = new Map<string, [T, string[]]>();
  for (const item of items) {
    for (const entry of entriesOf(item)) {
      const key = JSON.stringify(entry);
      groups.set(key, [entry, [...(groups.get(key)?.[1] ?? []), item.id]]);
    }
  }
  return [...groups.values()];
}
