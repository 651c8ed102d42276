import { blankReply } from "../../src/core/exchange.ts";
import type { Evidence } from "../../src/core/finding.ts";
import { ungroundedClaim } from "../../src/judge/rules/ungrounded-claim.ts";
import { counted, type Measure, readRows } from "./measure.ts";

interface Row {
  id: string;
  source: string;
  context: string;
  answer: string;
  spans: { start: number; end: number }[];
  numeric: boolean;
}

type Judged = Row & { flags: Evidence[] };

export async function measureGrounding(dir: string): Promise<Measure[]> {
  const rows = (await readRows<Row>(dir, "grounding")).map((row) => ({ ...row, flags: flagsOn(row) }));
  // RAGTruth's tasks share one target.
  const corpus = ({ source }: Row): string => (source.startsWith("ragtruth") ? "ragtruth" : source);
  return [...new Set(rows.map(corpus))].flatMap((source) =>
    measures(
      source,
      rows.filter((row) => corpus(row) === source),
    ),
  );
}

function flagsOn({ context, answer }: Row): Evidence[] {
  const turns = [{ role: "tool" as const, text: context }];
  const request = { turns, toolChoice: "auto" as const, stream: false };
  const found = ungroundedClaim.check({ request, reply: { ...blankReply(), text: answer } }, {});
  return found.flatMap(({ evidence = [] }) => evidence);
}

function measures(source: string, rows: Judged[]): Measure[] {
  const flagged = (row: Judged): boolean => row.flags.length > 0;
  const located = ({ flags, spans }: Judged): boolean =>
    flags.some(({ start = 0, end = 0 }) => spans.some((span) => start < span.end && end > span.start));
  const share = (what: string, among: Judged[], test: (row: Judged) => boolean, wanted: boolean): Measure => ({
    data: "grounding",
    source,
    what,
    ...counted(among, test, wanted),
  });
  const numeric = rows.filter((row) => row.numeric);
  const marked = rows.filter((row) => row.spans.length > 0);
  const unmarked = rows.filter((row) => row.spans.length === 0);
  const targeted = source === "ragtruth";
  return [
    {
      ...share("rows with an invented number caught", numeric, flagged, true),
      target: targeted ? { atLeast: 0.85 } : undefined,
    },
    share("the same, with a flag inside a marked span", numeric, located, true),
    { ...share("rows with any marked span flagged", marked, flagged, true), rows: undefined },
    { ...share("unmarked rows flagged", unmarked, flagged, false), target: targeted ? { atMost: 0.05 } : undefined },
  ];
}
