import type { Item, Report, Verdict } from "../../core/index.ts";
import { type Paint, printable, RuleCounts, renderItem, renderTotals } from "../../report/index.ts";

/** A log can have any number of rows, so neither view keeps them. Each method returns what to print now. */
export interface ScanView {
  add(item: Item): string;
  end(outcome: Pick<Report, "verdict" | "reason">, counts: Record<Verdict, number>): string;
}

const MOST_ITEMS_SHOWN = 50;

/** The rows that need attention, worst first, and then the totals. */
export function terminalView(paint: Paint): ScanView {
  const shown: Record<Verdict, Item[]> = { fail: [], inconclusive: [], pass: [] };
  const rules = new RuleCounts();
  let notable = 0;
  return {
    add(item) {
      if (item.verdict === "pass" && item.findings.length === 0) return "";
      notable++;
      rules.add([item]);
      if (shown[item.verdict].length < MOST_ITEMS_SHOWN) shown[item.verdict].push(item);
      return "";
    },
    end({ verdict, reason }, counts) {
      const items = Object.values(shown).flat().slice(0, MOST_ITEMS_SHOWN);
      return [
        ...items.flatMap((item) => [...renderItem(item, paint), ""]),
        ...(notable > items.length ? [`… and ${notable - items.length} more. --json lists them all.`, ""] : []),
        ...rules.render(paint),
        renderTotals(verdict, counts, "row", paint),
        ...(reason ? [printable(reason)] : []),
        "",
      ].join("\n");
    },
  };
}

/** The `Report`, with one line for each item and its verdict last. */
export function jsonView(): ScanView {
  const head = '{"version":1,"command":"scan","items":[\n';
  let isOpen = false;
  return {
    add(item) {
      const before = isOpen ? ",\n" : head;
      isOpen = true;
      return before + JSON.stringify(item);
    },
    end: (outcome) => `${isOpen ? "\n" : head}],${JSON.stringify(outcome).slice(1)}\n`,
  };
}
