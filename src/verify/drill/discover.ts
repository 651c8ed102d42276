import { unescape as percentDecode } from "node:querystring";
import type { ToolCall, Turn } from "../../core/exchange.ts";
import type { CallRecord } from "../../core/record.ts";
import { marksOf, Phrases, wordsIn } from "./reach.ts";
import { exchangesOf, type Fetched, givenTurns, type Request, type Sighting } from "./sighting.ts";
import type { Place } from "./types.ts";

/** Something that the agent depends on, and that can be broken. */
export interface Target {
  /** The tool's name, or the endpoint when the agent pastes a response into its prompt with no tool call. */
  name: string;
  place: Place;
  /** Its responses in the control run. */
  fetched: Fetched[];
  /** What it put before the model there. */
  turns: Turn[];
}

export const MODEL_PATH: Target = { name: "model", place: "model", fetched: [], turns: [] };

/** Only what reaches a prompt is a tool. Telemetry and downloads are not. */
export function discoverTools({ records, fetched }: Sighting): Target[] {
  const targets = new Map<string, Target>();
  const add = (name: string, turn: Turn, source?: Fetched): void => {
    const target = targets.get(name) ?? { name, place: "wire", fetched: [], turns: [] };
    targets.set(name, target);
    if (!target.turns.includes(turn)) target.turns.push(turn);
    if (source) Object.assign(target, { place: "source", fetched: [...target.fetched, source] });
  };
  for (const response of fetched) {
    const turn = turnReachedBy(response, records);
    if (turn) add((turn.role === "tool" && turn.tool) || response.endpoint, turn, response);
  }
  // A result that was in the history from the start came from no call of this run.
  const called = new Set(exchangesOf(records).flatMap(({ reply }) => reply?.calls.map((call) => call.name) ?? []));
  for (const turn of givenTurns(records)) {
    if (turn.role === "tool" && turn.tool && turn.path && called.has(turn.tool)) add(turn.tool, turn);
  }
  return [...targets.values()];
}

/** The turn that a response went into: the one that holds most of what the model had not seen before. */
export function turnReachedBy(response: Fetched, records: CallRecord[]): Turn | undefined {
  const earlier = records.slice(0, response.after);
  const seen = new Set(givenTurns(earlier).map((turn) => turn.text));
  const later = givenTurns(records.slice(response.after)).filter((turn) => !seen.has(turn.text));
  // An endpoint that echoes its request, as telemetry may, tells the model nothing.
  const known = new Phrases([...seen, response.body.toString(), ...response.pending.map((call) => call.arguments)]);
  const marks = marksOf(response.text).filter((mark) => !known.has(mark));

  const scored = later.map((turn) => {
    const phrases = new Phrases([turn.text]);
    // A tool may boil its response down to a sum or a verdict. Its arguments in the URL still give it away.
    const isItsOwn = turn.role === "tool" && turn.call && response.method === "GET" && isAskedFor(response, turn.call);
    return { turn, score: marks.filter((mark) => phrases.has(mark)).length + (isItsOwn ? 0.5 : 0) };
  });
  const best = scored.sort((a, b) => b.score - a.score)[0];
  return best?.score ? best.turn : undefined;
}

/** Whether a request in a trial comes from `target`, even when the model has reworded a part of its URL. */
export function belongsTo(request: Request, target: Target): boolean {
  if (target.fetched.some(({ endpoint }) => endpoint === request.endpoint)) return true;
  const usual = new Set(target.fetched.flatMap(({ url }) => urlWords(url.host + url.pathname)));
  const unusual = urlWords(request.url.host + request.url.pathname).filter((word) => !usual.has(word));
  return request.pending.some((call) => {
    const asked = new Set(wordsIn(call.arguments));
    return call.name === target.name && unusual.every((word) => asked.has(word));
  });
}

function isAskedFor({ url, pending }: Request, call: ToolCall): boolean {
  const inUrl = new Set(urlWords(url.href));
  const values = marksOf(call.arguments);
  const isPending = pending.some(({ name, arguments: args }) => name === call.name && args === call.arguments);
  return isPending && values.some((value) => value.split(" ").every((word) => inUrl.has(word)));
}

function urlWords(text: string): string[] {
  return wordsIn(percentDecode(text));
}
