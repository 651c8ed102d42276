import { countVerdicts, isError, plural, type Verdict } from "../../core/index.ts";
import { maskedFailure, toolFailure } from "../../judge/index.ts";
import {
  andMore,
  type Case,
  dim,
  findingBlock,
  GAP,
  itemSection,
  paragraph,
  percent,
  present,
  type Section,
  strong,
  type Text,
  toned,
  totalsText,
  type View,
} from "../../report/index.ts";
import type { ScanSummary } from "./summary.ts";
import type { CoverUp, ScanItem, ScanReport, ScanTotals, Usage } from "./types.ts";

const MOST_TOOLS = 20;
const MOST_DAYS = 31;
const MOST_ITEMS = 20;
/** In a terminal. A page has room for all that were kept. */
const MOST_QUOTED = 5;
const DAY_MS = 86_400_000;

const WOULD: Record<CoverUp["guard"], string> = {
  stop: "would have stopped it",
  notice: "would have added a notice",
  record: "would have recorded it, and let it through",
};

export function scanView({ items, reason, summary }: ScanReport, { counts, rules }: ScanSummary): View {
  const { coverUps, conversations, worst } = summary;
  const were = coverUps === 1 ? "was" : "were";
  const lead = `${plural(coverUps, "answer")} in ${plural(conversations, "conversation")} ${were} written over a failure`;
  const others = items.filter(needsItsOwnSection);
  return {
    headline: {
      lead: conversations > 0 ? { text: lead, notes: [certainty(summary), guardText(summary)] } : undefined,
      text: totalsText(counts, "row"),
      notes: [reason, ...filesText(summary)],
      rules: rules.list(),
    },
    sections: [
      toolSection(summary),
      daySection(summary),
      ...worst.map(quoteSection),
      { blocks: [coverUps > MOST_QUOTED && paragraph(dim(`--json lists all ${coverUps} answers.`))] },
      ...others.slice(0, MOST_ITEMS).map(otherSection),
      { blocks: [others.length > MOST_QUOTED && paragraph(dim("--json lists every row."))] },
    ],
    cases: casesOf(items, counts),
  };
}

/** Cover-ups are quoted and failed tools are counted, along with the findings that come with them. */
function needsItsOwnSection({ findings, reason, coverUps }: ScanItem): boolean {
  const rest = findings.filter(({ rule }) => rule !== maskedFailure.id);
  return reason !== undefined || rest.some(isError) || (!coverUps && rest.some(({ rule }) => rule !== toolFailure.id));
}

function otherSection(item: ScanItem, at: number): Section {
  const { id, file, reason, findings, verdict } = item;
  const shown = findings.filter((finding) => isError(finding) || finding.rule !== toolFailure.id);
  const worst = shown.toSorted((a, b) => Number(isError(b)) - Number(isError(a))).slice(0, MOST_QUOTED);
  const where = !id.startsWith(file) && !reason && paragraph(dim(placeOf(item)));
  return {
    ...itemSection(item, [where, ...worst.map(findingBlock), andMore(shown.length - worst.length)]),
    title: at === 0 ? "Other rows that need attention" : undefined,
    isExtra: verdict === "pass" && at >= MOST_QUOTED,
  };
}

function placeOf({ file, line }: { file: string; line: number }): string {
  return `${file}:${line}`;
}

function certainty({ coverUps, certain, answers }: ScanTotals): string {
  const judged = `${plural(answers, "answer was", "answers were")} judged`;
  if (coverUps === 0) return `${judged}.`;
  const kinds = present([
    certain > 0 && `${plural(certain, "plainly hides", "plainly hide")} a failure`,
    coverUps > certain && `${coverUps - certain} may leave the reader unaware of a failure`,
  ]);
  return `${judged}: ${kinds.join(", and ")}.`;
}

function guardText({ guard: { stop, notice, reject } }: ScanTotals): string {
  const deeds = present([
    stop > 0 && `stopped ${plural(stop, "answer")}`,
    notice > 0 && `added a notice to ${plural(notice, "answer")}`,
    reject > 0 && `rejected ${plural(reject, "broken reply or request", "broken replies or requests")}`,
  ]);
  return `The guard would have ${new Intl.ListFormat("en-GB").format(deeds) || "let every answer through"}.`;
}

function filesText({ forms, skipped: { count, first }, unanswered }: ScanTotals): string[] {
  const read = Object.entries(forms).map(([form, files]) => `${form} (${plural(files, "file")})`);
  const named = `${first.join(", ")}${count > first.length ? ", …" : ""}`;
  return present([
    read.length > 0 && `Read: ${read.join(", ")}.`,
    count > 0 && `Skipped ${plural(count, "file")} with no conversation: ${named}`,
    unanswered > 0 && `${plural(unanswered, "session")} ended before any answer.`,
  ]);
}

function usageCells({ calls, broken, coverUps }: Usage): Text[] {
  const share = `${broken} (${percent(broken / calls)}%)`;
  return [
    `${calls}`,
    broken === 0 ? dim("0") : toned(2 * broken > calls ? "fail" : "inconclusive", share),
    coverUps === 0 ? dim("0") : toned("fail", `${coverUps}`),
  ];
}

function toolSection({ tools }: ScanTotals): Section | false {
  const isDated = tools.some(({ firstSeen }) => firstSeen);
  const rows = tools.slice(0, MOST_TOOLS).map((usage): Text[] => {
    const { tool, firstSeen = "", lastSeen = "" } = usage;
    return [tool, ...usageCells(usage), ...(isDated ? [firstSeen, lastSeen] : [])];
  });
  const down = tools.slice(0, MOST_TOOLS).flatMap(({ tool, brokenSince = "", lastSeen = "" }) => {
    const days = (Date.parse(lastSeen) - Date.parse(brokenSince)) / DAY_MS + 1;
    const since = ` since ${brokenSince}: every call for ${days} days, up to ${lastSeen}.`;
    return days > 1 ? paragraph(strong(`${tool} has been broken`, "fail"), since) : [];
  });
  const head = ["tool", "calls", "broken", "cover-ups", ...(isDated ? ["first seen", "last seen"] : [])];
  const blocks = [...down, { kind: "table" as const, head, rows }, andMore(tools.length - MOST_TOOLS)];
  return rows.length > 0 && { title: "By tool", blocks };
}

function daySection({ days }: ScanTotals): Section | false {
  const rows = days.slice(-MOST_DAYS).map((usage): Text[] => {
    const { day, brokenTools: tools } = usage;
    return [day, ...usageCells(usage), [...tools.slice(0, 3), ...(tools.length > 3 ? ["…"] : [])].join(", ")];
  });
  const table = { kind: "table" as const, head: ["day (UTC)", "calls", "broken", "cover-ups", "broken tools"], rows };
  const earlier =
    days.length > MOST_DAYS && paragraph(dim(`--json has ${plural(days.length - MOST_DAYS, "earlier day")}.`));
  return rows.length > 0 && { title: "By day", blocks: [table, earlier] };
}

function quoteSection(coverUp: CoverUp, at: number): Section {
  const { severity, tool, time, answer, unsupported, guard } = coverUp;
  const verdict = severity === "error" ? "fail" : "inconclusive";
  const cause = `${tool ?? "Its data"} had failed${time ? `, on ${time.slice(0, 10)}` : ""}.`;
  return {
    title: at === 0 ? "The worst answers" : undefined,
    heading: [toned(severity, severity), " ", maskedFailure.id, GAP, strong(placeOf(coverUp))],
    verdict,
    isExtra: at >= MOST_QUOTED,
    blocks: [
      { kind: "quote", text: answer, marks: unsupported },
      paragraph(dim(`${cause} The guard ${WOULD[guard]}.`)),
    ],
  };
}

/** The rows that were kept, and one case for the rest of each verdict. */
function casesOf(items: ScanItem[], counts: Record<Verdict, number>): Case[] {
  const kept = countVerdicts(items);
  const rest = (["fail", "inconclusive", "pass"] as const).flatMap((verdict): Case[] => {
    const id = `${plural(counts[verdict] - kept[verdict], "more row")}: ${verdict}`;
    return counts[verdict] > kept[verdict] ? [{ id, verdict, findings: [], reason: "--json lists them all." }] : [];
  });
  const detailsOf = ({ coverUps = [], ...item }: ScanItem): string =>
    coverUps.map((each) => `${placeOf(each)}: ${each.answer}`).join("\n") || placeOf(item);
  return [...items.map((item) => ({ ...item, details: detailsOf(item) })), ...rest];
}
