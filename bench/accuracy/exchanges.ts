import type { AnsweredExchange, Exchange } from "../../src/core/exchange.ts";
import { isError } from "../../src/core/finding.ts";
import type { JsonObject } from "../../src/core/json.ts";
import { judgeExchange } from "../../src/judge/judge.ts";
import { promptedTools, toolsDropped } from "../../src/judge/rules/tools-dropped.ts";
import { readExchange } from "../../src/wire/recorded.ts";
import { UnreadableRow } from "../../src/wire/unreadable.ts";
import { type Measure, readRows } from "./measure.ts";

type Row = JsonObject & { id: string; source: string };

interface Judged {
  row: Row;
  /** Absent when the row could not be read, or a rule threw. */
  exchange?: Exchange;
  hasError: boolean;
}

/** Prose and JSON both run to about this many characters a token. */
const CHARACTERS_PER_TOKEN = 4;
/** What a chat template adds for each turn, and for the reply. */
const TOKENS_PER_TURN = 4;

export async function measureExchanges(dir: string): Promise<Measure[]> {
  const all = (await readRows<Row>(dir, "exchanges")).map(judge);
  return ["all", ...new Set(all.map(({ row }) => row.source))].flatMap((source): Measure[] => {
    const rows = all.filter(({ row }) => source === "all" || row.source === source);
    const prose = rows.flatMap(({ row, exchange }) => (isCountedProse(exchange) ? [{ row, exchange }] : []));
    const measure = (what: string, counted: { row: Row }[], total: number): Measure => {
      return { data: "exchanges", source, what, count: counted.length, total };
    };
    const ids = (listed: { row: Row }[]): string[] => (source === "all" ? listed.map(({ row }) => row.id) : []);
    const understood = rows.filter(({ exchange }) => exchange);
    const errors = rows.filter(({ hasError }) => hasError);
    const doubted = prose.filter(({ exchange }) => suspectsDrop(exchange));
    const visible = prose.filter(({ exchange }) => isAllText(exchange));
    const caught = visible.filter(({ exchange }) => suspectsDrop(withoutToolTokens(exchange)));
    return [
      {
        ...measure("rows understood", understood, rows.length),
        target: source === "all" ? { atLeast: 1 } : undefined,
        rows: ids(rows.filter(({ exchange }) => !exchange)),
      },
      // No target: the rows carry no labels, and some replies really are broken.
      { ...measure("rows with an error", errors, rows.length), rows: ids(errors) },
      { ...measure("prose replies to tools with tools-dropped", doubted, prose.length), rows: ids(doubted) },
      measure("the same, of all-text prompts, with the count estimated without tools", caught, visible.length),
    ];
  });
}

function judge(row: Row): Judged {
  try {
    const exchange = readExchange(row);
    const { findings, crashes } = judgeExchange(exchange, {});
    return { row, exchange: crashes.length === 0 ? exchange : undefined, hasError: findings.some(isError) };
  } catch (error) {
    if (!(error instanceof UnreadableRow)) throw error;
    return { row, hasError: false };
  }
}

function isCountedProse(exchange: Exchange | undefined): exchange is AnsweredExchange {
  if (!exchange?.reply?.inputTokens) return false;
  const { request, reply } = exchange;
  const isProse = reply.calls.length === 0 && reply.serverActions.length === 0;
  return isProse && request.toolChoice === "auto" && promptedTools(request).length > 0;
}

function suspectsDrop(exchange: AnsweredExchange): boolean {
  return toolsDropped.on === "reply" && toolsDropped.check(exchange, {}).length > 0;
}

function isAllText({ request: { turns, hiddenHistory } }: Exchange): boolean {
  return !hiddenHistory && !turns.some((turn) => turn.role !== "assistant" && turn.hasMedia);
}

/** The data holds no hop that drops tools, so the count that one would give is estimated from the messages. */
function withoutToolTokens({ request, reply }: AnsweredExchange): AnsweredExchange {
  const { turns } = request;
  const calls = turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  const texts = [...turns.map(({ text }) => text), ...calls.map((call) => call.name + call.arguments)];
  const estimate = Math.ceil(texts.join("").length / CHARACTERS_PER_TOKEN) + TOKENS_PER_TURN * (turns.length + 1);
  return { request, reply: { ...reply, inputTokens: Math.min(estimate, reply.inputTokens ?? estimate) } };
}
