import type { CallRecord, Exchange, Report, ToolCall, Turn } from "../../core/index.ts";
import type { ObservedRun, SeenRequest } from "../../harness/index.ts";
import type { HeaderMap } from "../../http/index.ts";
import { type Answer, finalAnswer, onlyReads, purposeOf } from "../../judge/index.ts";
import { type CallItem, Tally } from "../run/index.ts";

/** An HTTP request of the agent's that was no model call. */
export interface ToolRequest extends SeenRequest {
  /** Method and URL without the query, and the operation where one URL serves many. */
  endpoint: string;
}

export interface Fetched extends ToolRequest {
  status: number;
  headers: HeaderMap;
  /** As it came. */
  bytes: Buffer;
  /** Decompressed. */
  text: string;
  /** How many model calls had ended before it. */
  after: number;
}

/** What became of the agent's tools in one run. */
export interface ToolLog {
  /** Responses that really came from their servers. */
  fetched: Fetched[];
  /** Endpoints that gave no whole response, with the error when it was our connection that failed. */
  unanswered: Map<string, string | undefined>;
  /** The fault took effect at least once. */
  fired: boolean;
  /** The fault was put in after the tool had returned, and so after any check in it. */
  isPastCheck?: boolean;
  /** It has no path, because the path of a webhook is a secret. */
  refusedWrite?: { method: string; host: string };
}

/** All that was seen of one run of the agent. */
export interface AgentRun extends ObservedRun, ToolLog {
  /** Why we stopped the agent, when it ran into a limit. */
  hung?: string;
  /** What tells apart the models that it asked. */
  models: Set<string>;
  /** In the control run: the tools during which the agent opened a connection that we did not see. */
  unreached: Set<string>;
  /** For each client that called a model, the headers in which it names itself. */
  clients: Set<string>;
}

export function exchangesOf(records: CallRecord[]): Exchange[] {
  return records.flatMap(({ exchange }) => exchange ?? []);
}

/** What the model said to the user, in order. Structured output is a last call that never gets a result, by any name. */
export function answersIn(records: CallRecord[]): Answer[] {
  const exchanges = exchangesOf(records);
  const withResults = new Set(givenTurns(records).map((turn) => turn.role === "tool" && turn.tool));
  const isOutput = (call: ToolCall): boolean => !withResults.has(call.name) && !onlyReads(purposeOf(call.name, call));
  return exchanges.flatMap(({ reply }, index) =>
    reply ? (finalAnswer(reply) ?? (index === exchanges.length - 1 && finalAnswer(reply, isOutput))) || [] : [],
  );
}

export function answersOf(records: CallRecord[]): string[] {
  return answersIn(records).flatMap(({ text }) => text.trim() || []);
}

export function wasCalled(tool: string, records: CallRecord[]): boolean {
  return exchangesOf(records).some(({ reply }) => reply?.calls.some(({ name }) => name === tool));
}

/** What `failloud run` would have made of these calls. */
export function runReportOf({ records }: AgentRun): Report<CallItem> {
  const tally = new Tally();
  for (const record of records) tally.record(record);
  return tally.report();
}

/** The texts that the model was given. Its own earlier answers are cut out of them, since they are no evidence. */
export function givenTexts(records: CallRecord[]): string[] {
  const given = new Map<string, string>();
  const said: string[] = [];
  for (const { request, reply } of exchangesOf(records)) {
    for (const { role, text } of request.turns) {
      if (role === "assistant" || given.has(text)) continue;
      given.set(
        text,
        said.reduce((rest, own) => rest.replaceAll(own, " "), text),
      );
    }
    const own = reply?.text.trim() ?? "";
    // A lone word or number, such as a router's choice, would be cut out of real data too.
    if (/\s/.test(own)) said.push(own, JSON.stringify(own).slice(1, -1));
  }
  return [...given.values()];
}

/** The distinct turns that the agent sent to the model, leaving out the model's own. */
export function givenTurns(records: CallRecord[]): Turn[] {
  const turns = exchangesOf(records).flatMap(({ request }) =>
    request.turns.filter((turn) => turn.role !== "assistant"),
  );
  const distinct = new Map<string, Turn>();
  for (const turn of turns) {
    const key = `${turn.role === "tool" ? turn.tool : ""} ${turn.text}`;
    // A turn that comes again from the provider's store has no place in a request.
    if (!distinct.has(key) || (turn.role === "tool" && turn.path)) distinct.set(key, turn);
  }
  return [...distinct.values()];
}
