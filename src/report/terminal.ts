import type { Finding } from "../core/finding.ts";
import type { Item, Report } from "../core/report.ts";
import { clip, plural } from "../core/text.ts";
import { COLOURS, type Paint, printable } from "./style.ts";

const MOST_ITEMS_SHOWN = 50;
const MOST_QUOTES_SHOWN = 4;

/** The items that need attention, worst first, and then the totals. `noun` is what one item is, such as "row". */
export function renderReport(report: Report, noun: string, paint: Paint): string {
  const rank = ({ verdict }: Item): number => ["fail", "inconclusive", "pass"].indexOf(verdict);
  const notable = report.items
    .filter((item) => item.verdict !== "pass" || item.findings.length > 0)
    .sort((a, b) => rank(a) - rank(b));
  const hidden = notable.length - MOST_ITEMS_SHOWN;
  return [
    ...notable.slice(0, MOST_ITEMS_SHOWN).flatMap((item) => [...renderItem(item, paint), ""]),
    ...(hidden > 0 ? [`… and ${hidden} more. --json lists them all.`, ""] : []),
    ...renderRuleCounts(report.items, paint),
    renderVerdict(report, noun, paint),
    ...(report.reason ? [printable(report.reason)] : []),
  ].join("\n");
}

export function renderFinding({ rule, severity, message, turn, evidence = [] }: Finding, paint: Paint): string[] {
  const where = turn === undefined ? "" : paint("dim", ` (turn ${turn + 1})`);
  const quotes = evidence.slice(0, MOST_QUOTES_SHOWN).map(({ text }) => `“${printable(clip(text, 160))}”`);
  return [
    `  ${paint(COLOURS[severity], severity.padEnd(7))} ${paint("bold", rule)}${where}  ${printable(message)}`,
    ...(quotes.length > 0 ? [paint("dim", `          ${quotes.join(", ")}`)] : []),
  ];
}

export function renderItem({ id, verdict, findings, reason }: Item, paint: Paint): string[] {
  return [
    `${paint(COLOURS[verdict], verdict)} ${paint("bold", printable(id))}`,
    ...(reason ? [`  ${printable(reason)}`] : []),
    ...findings.flatMap((finding) => renderFinding(finding, paint)),
  ];
}

export function renderRuleCounts(items: Item[], paint: Paint): string[] {
  const counts = new Map<string, number>();
  for (const { rule, severity } of items.flatMap((item) => item.findings)) {
    const label = `${paint(COLOURS[severity], severity.padEnd(7))} ${rule}`;
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const lines = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([label, count]) => `${String(count).padStart(6)} ${label}`);
  return lines.length > 0 ? [...lines, ""] : [];
}

export function renderVerdict({ verdict, items }: Report, noun: string, paint: Paint): string {
  const count = (wanted: string): number => items.filter((item) => item.verdict === wanted).length;
  const totals = `${count("fail")} failed, ${count("inconclusive")} inconclusive, ${count("pass")} passed`;
  return `${paint(["bold", COLOURS[verdict]], verdict.toUpperCase())}  ${plural(items.length, noun)}: ${totals}`;
}
