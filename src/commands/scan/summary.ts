import { clip, countVerdicts, type Verdict, verdictOf } from "../../core/index.ts";
import { RuleCounts } from "../../report/index.ts";
import type { Judged } from "./item.ts";
import type { FileRead } from "./scan.ts";
import type { CoverUp, DayUsage, ScanItem, ScanReport, ScanTotals, ToolUsage, Usage } from "./types.ts";

const MOST_KEPT = 1000;
const MOST_WORST = 20;
const MOST_TOOLS = 500;
const MOST_NAMED = 5;

/** Logs can have any number of rows, so this keeps their totals and only the first of each kind. */
export class ScanSummary {
  readonly counts = countVerdicts([]);
  readonly rules = new RuleCounts();
  /** How many rows could not be judged for each reason, by the first of them. */
  readonly #problems = new Map<string, { first: ScanItem; count: number }>();
  readonly #kept: Record<Verdict | "warned", ScanItem[]> = { fail: [], inconclusive: [], warned: [], pass: [] };
  /** By tool and by day, which is "" where the log has no time. */
  readonly #usage = new Map<string, Map<string, Usage>>();
  readonly #totals: Omit<ScanTotals, "tools" | "days"> = {
    ...{ conversations: 0, answers: 0, coverUps: 0, certain: 0, unanswered: 0 },
    guard: { stop: 0, notice: 0, reject: 0 },
    worst: [],
    forms: {},
    skipped: { count: 0, first: [] },
  };

  addFile({ file, forms, isSkipped }: FileRead): void {
    const { skipped, forms: counts } = this.#totals;
    for (const form of forms) counts[form] = (counts[form] ?? 0) + 1;
    if (isSkipped && skipped.count++ < MOST_NAMED) skipped.first.push(file);
  }

  add({ item, problem, counts, guard = [], steps = [] }: Judged): void {
    const totals = this.#totals;
    for (const key of ["conversations", "answers", "unanswered"] as const) totals[key] += counts?.[key] ?? 0;
    for (const response of guard) totals.guard[response]++;
    for (const { tool, time, isBroken } of steps) {
      const usage = this.#usageOf(tool, new Date(time ?? Number.NaN).toJSON());
      usage.calls++;
      usage.broken += Number(isBroken);
    }
    if (!item) return;
    this.counts[item.verdict]++;
    this.rules.add([item]);
    for (const coverUp of item.coverUps ?? []) this.#addCoverUp(coverUp);
    const known = problem && item.verdict === "inconclusive" ? this.#problems.get(problem) : undefined;
    if (known) known.count++;
    const kept = this.#kept[item.verdict === "pass" && item.findings.length > 0 ? "warned" : item.verdict];
    if (known || kept.length >= MOST_KEPT) return;
    kept.push(item);
    if (problem && item.verdict === "inconclusive") this.#problems.set(problem, { first: item, count: 1 });
  }

  /** Its items are the first of each kind, worst first, with one for all the rows that have the same problem. */
  report(reason?: string): ScanReport {
    const more = new Map([...this.#problems.values()].map(({ first, count }) => [first, count - 1]));
    const items = Object.values(this.#kept)
      .flat()
      .map((item) =>
        more.get(item) ? { ...item, reason: `${item.reason} The same goes for ${more.get(item)} more.` } : item,
      );
    const summary = { ...this.#totals, tools: this.#tools(), days: this.#days() };
    return { version: 1, command: "scan", verdict: verdictOf(this.counts), items, reason, summary };
  }

  #addCoverUp(coverUp: CoverUp): void {
    const totals = this.#totals;
    totals.coverUps++;
    totals.certain += Number(coverUp.severity === "error");
    this.#usageOf(coverUp.tool ?? "", coverUp.time).coverUps++;
    const weight = ({ severity, unsupported }: CoverUp): number =>
      (severity === "error" ? 100 : 0) + unsupported.length;
    totals.worst = [...totals.worst, coverUp].sort((a, b) => weight(b) - weight(a)).slice(0, MOST_WORST);
  }

  #usageOf(name: string, time: string | null | undefined): Usage {
    const short = clip(name, 80) || "(unnamed)";
    const tool = this.#usage.has(short) || this.#usage.size < MOST_TOOLS ? short : "(others)";
    const days = this.#usage.get(tool) ?? new Map<string, Usage>();
    const day = time?.slice(0, 10) ?? "";
    const usage = days.get(day) ?? { calls: 0, broken: 0, coverUps: 0 };
    this.#usage.set(tool, days.set(day, usage));
    return usage;
  }

  /** Those that are down come first, and then those that did the most harm. */
  #tools(): ToolUsage[] {
    const tools = [...this.#usage].map(([tool, byDay]): ToolUsage => {
      const days = [...byDay].filter(([day, { calls }]) => day && calls > 0).sort(([a], [b]) => (a < b ? -1 : 1));
      const lastGood = days.findLastIndex(([, { calls, broken }]) => broken < calls);
      const [firstSeen, lastSeen, brokenSince] = [days[0], days.at(-1), days[lastGood + 1]].map((each) => each?.[0]);
      return { tool, ...sum([...byDay.values()]), firstSeen, lastSeen, brokenSince };
    });
    const isDown = ({ brokenSince, lastSeen }: ToolUsage): number =>
      Number(Boolean(brokenSince && brokenSince !== lastSeen));
    return tools.sort(
      (a, b) => isDown(b) - isDown(a) || b.coverUps - a.coverUps || b.broken - a.broken || b.calls - a.calls,
    );
  }

  #days(): DayUsage[] {
    const days = new Set([...this.#usage.values()].flatMap((byDay) => [...byDay.keys()]));
    days.delete("");
    return [...days].sort().map((day) => {
      const used = [...this.#usage].flatMap(([tool, byDay]) => {
        const usage = byDay.get(day);
        return usage ? { tool, ...usage } : [];
      });
      const broken = used.filter((each) => each.broken > 0).sort((a, b) => b.broken - a.broken);
      return { day, ...sum(used), brokenTools: broken.map(({ tool }) => tool) };
    });
  }
}

function sum(all: Usage[]): Usage {
  const total = (key: keyof Usage): number => all.reduce((count, usage) => count + usage[key], 0);
  return { calls: total("calls"), broken: total("broken"), coverUps: total("coverUps") };
}
