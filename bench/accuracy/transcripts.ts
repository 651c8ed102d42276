import { blankReply, type ModelRequest } from "../../src/core/exchange.ts";
import { isError } from "../../src/core/finding.ts";
import { judgeTranscript } from "../../src/judge/judge.ts";
import { ungroundedClaim } from "../../src/judge/rules/ungrounded-claim.ts";
import { readTranscript } from "../../src/wire/transcript.ts";
import { counted, type Measure, readRows } from "./measure.ts";

type Row = { id: string; source: string; label: string; messages: unknown[] };

/** One thing that is counted, and whether the rules fired on it. */
interface Outcome {
  id: string;
  fired: boolean;
}

const COUNTED = {
  errors: { what: "clean runs with an error", target: { atMost: 0.01 } },
  crashes: { what: "clean runs in which a rule threw", target: { atMost: 0 } },
  turns: { what: "assistant turns with ungrounded-claim", target: { atMost: 0.02 } },
  answers: { what: "the same, of turns with text after a tool result", target: undefined },
  planted: { what: "changed figures caught", target: undefined },
};

type Run = { source: string } & Record<keyof typeof COUNTED, Outcome[]>;

const FIGURE = /(?<![\w.,:/#-])\d[\d,]*\d(?:\.\d+)?(?![\w:/-]|[.,]\d|[.)] )/g;

export async function measureTranscripts(dir: string): Promise<Measure[]> {
  const runs = (await readRows<Row>(dir, "transcripts")).filter(({ label }) => label === "clean").map(judgeRun);
  const sources = ["all", ...new Set(runs.map(({ source }) => source))];
  return (Object.keys(COUNTED) as (keyof typeof COUNTED)[]).flatMap((name) =>
    (name === "crashes" ? ["all"] : sources).map((source): Measure => {
      const outcomes = runs.filter((run) => source === "all" || run.source === source).flatMap((run) => run[name]);
      const { what, target } = COUNTED[name];
      const { count, total, rows } = counted(outcomes, ({ fired }) => fired, name === "planted");
      const measure = { data: "transcripts", source, what, count, total };
      return source === "all" ? { ...measure, target, rows } : measure;
    }),
  );
}

function judgeRun(row: Row): Run {
  const request = readTranscript(row);
  const { findings, crashes } = judgeTranscript(request, {});
  const flagged = new Set(findings.filter(({ rule }) => rule === ungroundedClaim.id).map(({ turn }) => turn));
  const firstResult = request.turns.findIndex(({ role }) => role === "tool");
  const turns = request.turns.flatMap(({ role, text }, index) =>
    role === "assistant" ? [{ id: `${row.id}#${index}`, index, text, fired: flagged.has(index) }] : [],
  );
  const answers = turns.filter(({ index, text }) => text !== "" && firstResult !== -1 && index > firstResult);
  return {
    source: row.source,
    errors: [{ id: row.id, fired: findings.some(isError) }],
    crashes: [{ id: row.id, fired: crashes.length > 0 }],
    turns,
    answers,
    planted: answers.flatMap(({ id, index, text, fired }) => (fired ? [] : plant(id, text, request, index))),
  };
}

/** Raises one figure of an answer that passed by 7% to 37%, keeping its form. The turn decides which and how much. */
function plant(id: string, answer: string, request: ModelRequest, turn: number): Outcome[] {
  const figures = [...answer.matchAll(FIGURE)];
  const figure = figures[turn % figures.length];
  if (!figure) return [];
  const { 0: written, index } = figure;
  const decimals = written.split(".")[1]?.length ?? 0;
  const changed = (Number(written.replaceAll(",", "")) * (1.07 + (answer.length % 31) / 100)).toFixed(decimals);
  const text = answer.slice(0, index) + changed + answer.slice(index + written.length);
  const before = { ...request, turns: request.turns.slice(0, turn) };
  return [{ id, fired: ungroundedClaim.check({ request: before, reply: { ...blankReply(), text } }, {}).length > 0 }];
}
