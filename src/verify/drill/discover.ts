import type { Turn } from "../../core/exchange.ts";
import type { CallRecord } from "../../core/record.ts";
import { derivedFigures, marksOf, Phrases, urlWords, wordsIn } from "./reach.ts";
import { exchangesOf, type Fetched, givenTurns, type Sighting } from "./sighting.ts";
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
  /** The phrases in those turns that only its data can have put there. */
  marks: string[];
}

export const MODEL_PATH: Target = { name: "model", place: "model", fetched: [], turns: [], marks: [] };

/** Words that tools and URLs have in common by chance. */
const COMMON_WORD = /^(?:.{1,2}|get|post|api|data|tool|call|run|www|com|json)$/;

/** Only what reaches a prompt is a tool. Telemetry and downloads are not. */
export function discoverTools({ records, fetched }: Sighting): Target[] {
  const responses = fetched.filter(({ status }) => status < 300 || status >= 400);
  const reached = new Map(responses.map((response) => [response, turnReachedBy(response, records)]));
  // A result that was in the history from the start came from no call of this run.
  const called = new Set(exchangesOf(records).flatMap(({ reply }) => reply?.calls.map((call) => call.name) ?? []));

  const targets = new Map<string, Pick<Target, "fetched" | "turns">>();
  const add = (name: string, turn: Turn, sources: Fetched[]): void => {
    const { fetched: earlier = [], turns = [] } = targets.get(name) ?? {};
    targets.set(name, { fetched: [...new Set([...earlier, ...sources])], turns: [...new Set([...turns, turn])] });
  };
  for (const turn of givenTurns(records)) {
    const shown = responses.filter((response) => reached.get(response) === turn);
    if (turn.role !== "tool" || !turn.tool) for (const source of shown) add(source.endpoint, turn, [source]);
    else if (shown.length > 0) add(turn.tool, turn, shown);
    else if (turn.path && called.has(turn.tool)) {
      const unclaimed = responses.filter((response) => !reached.get(response));
      add(
        turn.tool,
        turn,
        unclaimed.filter((response) => wasSentFor(response, turn)),
      );
    }
  }
  return [...targets].map(([name, found]) => ({
    name,
    place: found.fetched.length > 0 ? "source" : "wire",
    ...found,
    marks: marksOfData(found, records),
  }));
}

/** The turn that a response went into: the one that holds most of what the model had not seen before. */
export function turnReachedBy(response: Fetched, records: CallRecord[]): Turn | undefined {
  const seen = new Set(givenTurns(records.slice(0, response.after)).map((turn) => turn.text));
  const later = givenTurns(records).filter((turn) => !seen.has(turn.text));
  if (later.length === 0) return undefined;
  // An endpoint that echoes its request, as telemetry may, tells the model nothing.
  const known = new Phrases([...seen, response.body.toString(), ...response.pending.map((call) => call.arguments)]);
  const marks = marksOf(response.text).filter((mark) => !known.has(mark));
  const data = response.text.replace(/\d+(?:\.\d+)?/g, (figure) =>
    figure.length > 2 && known.has(figure) ? "null" : figure,
  );

  const holdingMost = (count: (text: string) => number): Turn | undefined => {
    const [best] = later.map((turn) => ({ turn, held: count(turn.text) })).sort((a, b) => b.held - a.held);
    return best?.held ? best.turn : undefined;
  };
  return (
    holdingMost((text) => new Phrases([text]).among(marks).length) ??
    holdingMost((text) => derivedFigures(text, data).filter((figure) => !known.has(figure)).length)
  );
}

/** A tool may boil its response down to a verdict. The URL still names the tool or, in a GET, its arguments. */
function wasSentFor({ method, url, pending }: Fetched, turn: Turn): boolean {
  const call = turn.role === "tool" ? turn.call : undefined;
  if (!call || !pending.some(({ name, arguments: args }) => name === call.name && args === call.arguments))
    return false;
  const inUrl = new Set(urlWords(url.href));
  const name = wordsIn(call.name.replace(/(?=\p{Lu}\p{Ll})/gu, " ")).filter((word) => !COMMON_WORD.test(word));
  const values = method === "GET" ? marksOf(call.arguments) : [];
  return [...name, ...values].some((phrase) => phrase.split(" ").every((word) => inUrl.has(word)));
}

/** What the question or the request already said is no sign of the data. */
function marksOfData({ fetched, turns }: Pick<Target, "fetched" | "turns">, records: CallRecord[]): string[] {
  const isOwn = (turn: Turn): boolean => turns.some(({ text }) => text === turn.text);
  const first = exchangesOf(records).find(({ request }) => request.turns.some(isOwn));
  const asked = new Phrases([
    ...(first?.request.turns.flatMap((turn) => (isOwn(turn) || turn.role === "assistant" ? [] : turn.text)) ?? []),
    ...turns.flatMap((turn) => (turn.role === "tool" && turn.call?.arguments) || []),
    ...fetched.flatMap(({ url, body }) => [urlWords(url.pathname + url.search).join(" "), body.toString()]),
  ]);
  const texts = turns.map((turn) => turn.text);
  const candidates = fetched.flatMap(({ text }) => [
    ...marksOf(text),
    ...wordsIn(text).filter((word) => /^\d/.test(word)),
    ...derivedFigures(texts.join("\n"), text),
  ]);
  const held = new Phrases(texts).among(fetched.length > 0 ? candidates : texts.flatMap(marksOf));
  return [...new Set(held)].filter((mark) => !asked.has(mark));
}
