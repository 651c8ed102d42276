import { type Item, plural, type Severity, type Verdict } from "../core/index.ts";

export interface RuleCount {
  rule: string;
  severity: Severity;
  count: number;
}

/** How often each rule has found something. */
export class RuleCounts {
  readonly #counts = new Map<string, RuleCount>();

  add(items: Item[]): this {
    for (const { rule, severity } of items.flatMap((item) => item.findings)) {
      const key = `${severity} ${rule}`;
      this.#counts.set(key, { rule, severity, count: (this.#counts.get(key)?.count ?? 0) + 1 });
    }
    return this;
  }

  /** The most frequent first. */
  list(): RuleCount[] {
    return [...this.#counts.values()].sort((a, b) => b.count - a.count);
  }
}

/** `noun` is what one item is, such as "file". */
export function totalsText({ fail, inconclusive, pass }: Record<Verdict, number>, noun: string): string {
  return `${plural(fail + inconclusive + pass, noun)}: ${fail} failed, ${inconclusive} inconclusive, ${pass} passed`;
}
