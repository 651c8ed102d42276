import { clip, countVerdicts, type Finding, type Item, plural, type Report, type Verdict } from "../core/index.ts";
import { COLOURS, type Paint, printable } from "./style.ts";

const MOST_QUOTES_SHOWN = 4;

export function renderFinding(finding: Finding, paint: Paint): string[] {
  const { rule, severity, message, turn, response, evidence = [] } = finding;
  const notes = [turn !== undefined && `turn ${turn + 1}`, response].filter(Boolean);
  const where = notes.length > 0 ? paint("dim", ` (${notes.join(", ")})`) : "";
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

/** How often each rule has found something. */
export class RuleCounts {
  readonly #counts = new Map<string, { finding: Finding; count: number }>();

  add(items: Item[]): this {
    for (const finding of items.flatMap((item) => item.findings)) {
      const key = `${finding.severity} ${finding.rule}`;
      this.#counts.set(key, { finding, count: (this.#counts.get(key)?.count ?? 0) + 1 });
    }
    return this;
  }

  render(paint: Paint): string[] {
    const lines = [...this.#counts.values()]
      .sort((a, b) => b.count - a.count)
      .map(({ finding: { rule, severity }, count }) =>
        [String(count).padStart(6), paint(COLOURS[severity], severity.padEnd(7)), rule].join(" "),
      );
    return lines.length > 0 ? [...lines, ""] : [];
  }
}

/** `noun` is what one item is, such as "file". */
export function renderVerdict({ verdict, items }: Report, noun: string, paint: Paint): string {
  return renderTotals(verdict, countVerdicts(items), noun, paint);
}

export function renderTotals(verdict: Verdict, counts: Record<Verdict, number>, noun: string, paint: Paint): string {
  const { fail, inconclusive, pass } = counts;
  const totals = `${fail} failed, ${inconclusive} inconclusive, ${pass} passed`;
  return `${paint(["bold", COLOURS[verdict]], verdict.toUpperCase())}  ${plural(fail + inconclusive + pass, noun)}: ${totals}`;
}
