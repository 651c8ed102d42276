import { asObject, isObject, parseJson, type Reply } from "../core/index.ts";
import type { Slot } from "./dialect.ts";
import type { Dialect } from "./dialects.ts";
import { rewriteMessage } from "./event-stream.ts";
import { type Frame, Framer, type Framing } from "./frames.ts";
import { JsonOutline } from "./json-outline.ts";
import { type Edit, splice, valueAt } from "./splice.ts";

/** A paragraph for the end of a reply's text, or with `field`, for that field of the JSON in its text or its last call. */
export interface Addition {
  paragraph: string;
  field?: string[];
}

interface Insertion extends Addition {
  holds: Slot["holds"];
  /** As it is written where it goes. */
  text: string;
  /** How many characters come after it. */
  fromEnd: number;
}

type Filled = Slot & { event: number; value: unknown };

export function amendWhole(dialect: Dialect, body: Buffer, reply: Reply, addition: Addition): Buffer {
  const [edits = []] = editsFor(dialect, [body.toString().trim()], insertionOf(reply, addition));
  return splice(body, edits);
}

/** Amends the part of a stream that has not been sent. `lastText` is the last frame that brought text. */
export function amendStream(
  dialect: Dialect,
  framing: Framing,
  { held, lastText }: { held: Buffer; lastText?: Frame },
  reply: Reply,
  addition: Addition,
): Buffer {
  const framer = new Framer(framing);
  const frames = [...framer.push(held), ...framer.end()];
  const insertion = insertionOf(reply, addition);
  const isPiece = ({ isRepeat }: Slot): boolean => !isRepeat;
  const isAllSent = !filledSlots(
    dialect,
    frames.map(({ data }) => data),
    insertion.holds,
  ).some(isPiece);
  const edits = editsFor(
    dialect,
    frames.map(({ data }) => data),
    insertion,
  );
  const amended = frames.map((frame, at) => rewrite(frame, edits[at] ?? [], framing));
  if (!isAllSent) return Buffer.concat(amended);
  // A field that has gone out cannot be added to.
  if (addition.field !== undefined) return held;

  // The server's own last piece is the model for one more, so that it has the ids that the client expects.
  const pieces = filledSlots(dialect, [lastText?.data], "text").filter(isPiece);
  const own = pieces.map(({ path }, at): Edit => ({ op: "set", path, value: at === 0 ? insertion.text : "" }));
  if (!lastText || own.length === 0) return Buffer.concat(amended);
  const silent = filledSlots(dialect, [lastText.data], "sound").map(
    ({ path }): Edit => ({ op: "set", path, value: "" }),
  );
  const added = rewrite(lastText, [...own, ...silent], framing);
  return Buffer.concat([framing === "array" ? Buffer.from(`${added}`.replace(/^\s*\[/, ",")) : added, ...amended]);
}

function insertionOf({ text, calls, written }: Reply, addition: Addition): Insertion {
  const spaced = `\n\n${addition.paragraph}`;
  const { fromEnd = 0, within = [] } = written?.room ?? {};
  if (addition.field === undefined) {
    const quote = (inner: string, language: string): string =>
      language === "python" ? ` + ${JSON.stringify(inner)}` : JSON.stringify(inner).slice(1, -1);
    return { ...addition, holds: "text", text: within.reduce(quote, spaced), fromEnd };
  }
  const json = Buffer.from(calls.at(-1)?.arguments ?? text);
  const closingQuote = (new JsonOutline(json).find(addition.field)?.end ?? 0) - 1;
  return {
    ...addition,
    holds: calls.length > 0 ? "arguments" : "text",
    text: JSON.stringify(spaced).slice(1, -1),
    fromEnd: json.toString("utf8", closingQuote).length + fromEnd,
  };
}

/** The edits of each event: one in the pieces, and one in each later event that repeats them. */
function editsFor(dialect: Dialect, events: (string | undefined)[], insertion: Insertion): Edit[][] {
  const slots = filledSlots(dialect, events, insertion.holds);
  const pieces = slots.filter(({ isRepeat }) => !isRepeat);
  const repeats = slots.filter(({ isRepeat, event }) => isRepeat && event > (pieces.at(-1)?.event ?? -1));
  const wholes = [...new Set(repeats.map(({ event }) => event))].map((at) =>
    repeats.filter(({ event }) => event === at),
  );
  const edits = events.map((): Edit[] => []);
  for (const whole of [pieces, ...wholes]) {
    let left = insertion.fromEnd;
    for (const { event, path, value } of whole.toReversed()) {
      if (typeof value !== "string") {
        edits[event]?.push({
          op: "extend",
          path: [...path, ...(insertion.field ?? [""])],
          at: "end",
          value: `\n\n${insertion.paragraph}`,
        });
        break;
      }
      const at = value.length - left;
      left -= value.length;
      if (at < 0) continue;
      edits[event]?.push({ op: "set", path, value: value.slice(0, at) + insertion.text + value.slice(at) });
      break;
    }
  }
  return edits;
}

function filledSlots(dialect: Dialect, events: (string | undefined)[], wanted: Slot["holds"]): Filled[] {
  return events.flatMap((data, event) => {
    const json = asObject(parseJson(data ?? ""));
    return dialect.slotsIn(json).flatMap((slot) => {
      const value = valueAt(json, slot.path);
      const isFilled = typeof value === "string" ? value !== "" : wanted === "arguments" && isObject(value);
      return slot.holds === wanted && isFilled ? { ...slot, event, value } : [];
    });
  });
}

function rewrite({ bytes, data }: Frame, edits: Edit[], framing: Framing): Buffer {
  if (edits.length === 0 || data === undefined) return bytes;
  const json = splice(Buffer.from(data), edits).toString();
  if (framing === "events") return rewriteMessage(bytes, json);
  const text = bytes.toString();
  if (framing !== "sse") return Buffer.from(text.replace(data, () => json));
  const fields = text.match(/^(?:event|id):.*$/gm) ?? [];
  return Buffer.from([...fields, ...json.split("\n").map((line) => `data: ${line}`), "", ""].join("\n"));
}
