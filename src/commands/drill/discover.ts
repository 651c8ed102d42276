import type { CallRecord, Turn } from "../../core/index.ts";
import { type AgentRun, exchangesOf, type Fetched, givenTurns } from "./agent-run.ts";
import { derivedFigures, marksOf, Phrases, urlWords, wordsIn } from "./phrases.ts";
import type { Place } from "./types.ts";

/** Something that the agent depends on, and that can be broken. */
export interface FaultTarget {
  /** The tool's name, or the endpoint when the agent pastes a response into its prompt with no tool call. */
  name: string;
  place: Place;
  /** Its responses in the control run. */
  fetched: Fetched[];
  /** The turns that held its results there. */
  turns: Turn[];
  /** The phrases in those turns that only its data can have put there. */
  marks: string[];
}

/** One turn that holds a tool's result, and the HTTP responses behind it. */
interface ToolUse {
  turn: Turn;
  sources: Fetched[];
}

interface IndexedTurn {
  turn: Turn;
  phrases: Phrases;
}

export const MODEL_PATH: FaultTarget = { name: "model", place: "model", fetched: [], turns: [], marks: [] };

/** Words that tools and URLs have in common by chance. */
const COMMON_WORD = /^(?:.{1,2}|get|post|api|data|tool|call|run|www|com|json)$/;

/** Finds the tools of a control run. Only a response that reaches a prompt counts, so telemetry and downloads do not. */
export function discoverTools({ records, fetched }: AgentRun): FaultTarget[] {
  const responses = fetched.filter(({ status }) => status < 300 || status >= 400);
  const reached = turnsReachedBy(responses, records);
  // A result that was in the history from the start came from no call of this run.
  const called = new Set(exchangesOf(records).flatMap(({ reply }) => reply?.calls.map((call) => call.name) ?? []));

  const targets = new Map<string, ToolUse[]>();
  const add = (name: string, turn: Turn, sources: Fetched[]): void => {
    targets.set(name, [...(targets.get(name) ?? []), { turn, sources }]);
  };
  for (const turn of givenTurns(records)) {
    const shown = responses.filter((response) => reached.get(response) === turn);
    if (turn.role !== "tool" || !turn.tool) for (const source of shown) add(source.endpoint, turn, [source]);
    else if (shown.length > 0) add(turn.tool, turn, shown);
    else if (turn.path && called.has(turn.tool)) {
      const sentForIt = responses.filter((response) => !reached.get(response) && wasSentFor(response, turn));
      add(turn.tool, turn, sentForIt);
    }
  }
  return [...targets].map(([name, uses]) => targetOf(name, uses, records));
}

function targetOf(name: string, uses: ToolUse[], records: CallRecord[]): FaultTarget {
  const fetched = [...new Set(uses.flatMap(({ sources }) => sources))];
  const turns = [...new Set(uses.map(({ turn }) => turn))];
  const texts = turns.map((turn) => turn.text);
  const candidates = fetched.length > 0 ? uses.flatMap(marksOfSources) : texts.flatMap(marksOf);
  const asked = askedBefore(turns, fetched, records);
  const marks = [...new Set(new Phrases(texts).among(candidates))].filter((mark) => !asked.has(mark));
  return { name, place: fetched.length > 0 ? "source" : "wire", fetched, turns, marks };
}

/** The turn that each response went into, if any. */
export function turnsReachedBy(responses: Fetched[], records: CallRecord[]): Map<Fetched, Turn | undefined> {
  if (responses.length === 0) return new Map();
  const given = givenTurns(records).map((turn) => ({ turn, phrases: new Phrases([turn.text]) }));
  return new Map(
    responses.map((response) => {
      const seen = new Set(givenTurns(records.slice(0, response.after)).map((turn) => turn.text));
      const earlier = given.filter(({ turn }) => seen.has(turn.text));
      const later = given.filter(({ turn }) => !seen.has(turn.text));
      return [response, turnHolding(response, earlier, later)];
    }),
  );
}

/** Of the `later` turns, the one that holds most of what the model had not seen in the `earlier` ones. */
function turnHolding(response: Fetched, earlier: IndexedTurn[], later: IndexedTurn[]): Turn | undefined {
  if (later.length === 0) return undefined;
  // An endpoint that echoes its request, as telemetry may, tells the model nothing.
  const asked = new Phrases([response.body.toString(), ...response.pending.map((call) => call.arguments)]);
  const isNew = (phrase: string): boolean => !asked.has(phrase) && !earlier.some(({ phrases }) => phrases.has(phrase));
  const marks = marksOf(response.text).filter(isNew);
  const data = response.text.replace(/\d+(?:\.\d+)?/g, (figure) =>
    figure.length > 2 && !isNew(figure) ? "null" : figure,
  );

  const holdingMost = (count: (each: IndexedTurn) => number): Turn | undefined => {
    const [best] = later.map((each) => ({ turn: each.turn, held: count(each) })).sort((a, b) => b.held - a.held);
    return best?.held ? best.turn : undefined;
  };
  return (
    holdingMost(({ phrases }) => phrases.among(marks).length) ??
    holdingMost(({ turn }) => derivedFigures(turn.text, data).filter(isNew).length)
  );
}

/** For a tool that passes on none of its response's words: the URL still names the tool or, in a GET, its arguments. */
function wasSentFor({ method, url, pending }: Fetched, turn: Turn): boolean {
  const call = turn.role === "tool" ? turn.call : undefined;
  if (!call || !pending.some(({ name, arguments: args }) => name === call.name && args === call.arguments))
    return false;
  const inUrl = new Set(urlWords(url.href));
  const name = wordsIn(call.name.replace(/(?=\p{Lu}\p{Ll})/gu, " ")).filter((word) => !COMMON_WORD.test(word));
  const values = method === "GET" ? marksOf(call.arguments) : [];
  return [...name, ...values].some((phrase) => phrase.split(" ").every((word) => inUrl.has(word)));
}

function marksOfSources({ turn, sources }: ToolUse): string[] {
  return sources.flatMap(({ text }) => [
    ...marksOf(text),
    ...wordsIn(text).filter((word) => /^\d/.test(word)),
    ...derivedFigures(turn.text, text),
  ]);
}

/** What the question or the request already said. These phrases do not show that the data arrived. */
function askedBefore(turns: Turn[], fetched: Fetched[], records: CallRecord[]): Phrases {
  const isOwn = (turn: Turn): boolean => turns.some(({ text }) => text === turn.text);
  const first = exchangesOf(records).find(({ request }) => request.turns.some(isOwn));
  return new Phrases([
    ...(first?.request.turns.flatMap((turn) => (isOwn(turn) || turn.role === "assistant" ? [] : turn.text)) ?? []),
    ...turns.flatMap((turn) => (turn.role === "tool" && turn.call?.arguments) || []),
    ...fetched.flatMap(({ url, body }) => [urlWords(url.pathname + url.search).join(" "), body.toString()]),
  ]);
}
