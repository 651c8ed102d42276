import { countVerdicts, type Item, type Report, type Verdict, verdictOf } from "../../core/index.ts";
import { andMore, findingBlock, itemSection, RuleCounts, totalsText, type View } from "../../report/index.ts";

const MAX_ITEMS_SHOWN = 50;

/** A log can have any number of rows, so this keeps their totals and only the first that need attention. */
export class ScanSummary {
  readonly #counts = countVerdicts([]);
  readonly #rules = new RuleCounts();
  readonly #kept: Record<Verdict, Item[]> = { fail: [], inconclusive: [], pass: [] };
  #notable = 0;

  add(item: Item): void {
    this.#counts[item.verdict]++;
    if (item.verdict === "pass" && item.findings.length === 0) return;
    this.#notable++;
    this.#rules.add([item]);
    if (this.#kept[item.verdict].length < MAX_ITEMS_SHOWN) this.#kept[item.verdict].push(item);
  }

  /** Its items are the rows to show, worst first. */
  report(reason?: string): Report {
    const items = Object.values(this.#kept).flat().slice(0, MAX_ITEMS_SHOWN);
    return { version: 1, command: "scan", verdict: verdictOf(this.#counts), items, reason };
  }

  readonly view = ({ items, reason }: Report): View => ({
    headline: { text: totalsText(this.#counts, "row"), notes: [reason], rules: this.#rules.list() },
    sections: [
      ...items.map((item) => itemSection(item, item.findings.map(findingBlock))),
      { blocks: [andMore(this.#notable - items.length)] },
    ],
  });
}
