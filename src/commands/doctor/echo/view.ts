import { plural } from "../../../core/index.ts";
import { COLOURS, type Paint, printable, renderFinding } from "../../../report/index.ts";
import type { Change, EchoItem, EchoReport } from "./types.ts";

const MOST_CHECKS_NAMED = 3;
const DIRECTIONS = { request: "On the way to the upstream", reply: "On the way back" };
const ORDER: Change["change"][] = ["dropped", "rewritten", "added"];

/** A proxy does the same to many requests, so each change and finding is shown once, with the checks that saw it. */
export function renderEcho({ proxy, api, upstreamApi, items, verdict, reason }: EchoReport, paint: Paint): string {
  const title = paint(["bold", COLOURS[verdict]], verdict.toUpperCase());
  if (reason) return `${title}  ${printable(reason)}`;
  const seenIn = (ids: string[]): string =>
    paint("dim", ids.length > MOST_CHECKS_NAMED ? `(${ids.length} checks)` : `(${ids.join(", ")})`);
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [paint("bold", heading), ...lines, ""] : [];

  const changes = grouped(items, (item) => item.changes).sort(
    ([a], [b]) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change) || a.part.localeCompare(b.part),
  );
  const findings = grouped(items, (item) => item.findings).sort(([a], [b]) => a.severity.localeCompare(b.severity));
  const retries = grouped(items, ({ arrivals }) => (arrivals > 1 ? [arrivals] : []));
  const count = (wanted: string): number => items.filter((item) => item.verdict === wanted).length;
  return [
    api === upstreamApi
      ? `${paint("bold", proxy)} speaks ${api} on both sides.`
      : `${paint("bold", proxy)} translates ${api} to ${upstreamApi}, so bodies are compared by meaning.`,
    "",
    ...Object.entries(DIRECTIONS).flatMap(([direction, heading]) => {
      const own = changes.filter(([change]) => change.direction === direction);
      // Proxies add dozens of headers, which would bury the rest.
      const added = own.filter(([{ change, part }]) => change === "added" && part === "header");
      const lines = [
        ...own
          .filter((each) => !added.includes(each))
          .map(([change, ids]) => `  ${changeLine(change)}  ${seenIn(ids)}`),
        ...(added.length > 0 ? [`  added     header ${printable(added.map(([{ path }]) => path).join(", "))}`] : []),
      ];
      return section(heading, lines.length > 0 ? lines : ["  No change was seen."]);
    }),
    ...section(
      "Retries",
      retries.map(([arrivals, ids]) => `  Sent to the upstream ${arrivals} times  ${seenIn(ids)}`),
    ),
    ...section(
      "What that does to an agent",
      findings.map(([finding, ids]) => `${renderFinding(finding, paint).join("\n")}  ${seenIn(ids)}`),
    ),
    ...section(
      "Not checked",
      grouped(items, (item) => (item.reason ? [item.reason] : [])).map(
        ([why, ids]) => `  ${ids.join(", ")}: ${printable(why)}`,
      ),
    ),
    `${title}  ${plural(items.length, "check")}: ${count("fail")} failed, ${count("inconclusive")} inconclusive, ${count("pass")} passed`,
  ].join("\n");
}

function changeLine({ change, part, path, from, to }: Change): string {
  const values = (from ? `: ${from}` : "") + (to ? ` → ${to}` : "");
  return `${change.padEnd(9)} ${part.padEnd(6)} ${printable(path + values)}`;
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
