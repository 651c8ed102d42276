import { asArray, asObject, clip, isObject, type JsonObject, plural } from "../../core/index.ts";
import { isMessage, UnreadableRow } from "../../wire/index.ts";
import type { Bytes } from "./files/input.ts";
import { decoded } from "./files/loose-json.ts";
import { readRecords } from "./files/records.ts";
import { TOO_LARGE, TOO_MANY } from "./files/splitter.ts";
import type { Entry, Form, Memory, Piece } from "./forms/form.ts";
import { looseMessages, timeOfRow, transcripts } from "./forms/rows.ts";
import { FORMS } from "./forms/table.ts";
import { type Session, Sessions } from "./sessions.ts";

export type Found = Session | (Exclude<Piece, Entry> & { line: number; form?: Form });

const KNOWN = `Known forms: ${FORMS.map(({ name }) => name).join(", ")}`;
/** Of the bad rows before the first good one, since the file may prove to be no log. */
const MOST_HELD = 100;
const MOST_WRAPPERS = 3;

/** What one file holds. One that is no log gives a single problem if it was named or looks like a log, or else nothing. */
export async function* readLog(bytes: Bytes, isNamed: boolean, memory: Memory): AsyncGenerator<Found> {
  const sessions = new Sessions();
  const held: Found[] = [];
  const unknown = { count: 0, line: 0, looksLike: "", hasKeys: false };
  let hasSign = false;
  let isLog = false;
  /** The form of the agent whose session this is. It alone knows which other lines are bookkeeping. */
  let agent: Form | undefined;
  const noteUnknown = (line: number, value?: unknown): void => {
    if (unknown.count++ === 0) unknown.line = line;
    if (unknown.hasKeys || !isObject(value)) return;
    const keys = clip(Object.keys(value).slice(0, 8).join(", "), 120);
    const hint = asArray(value.messages).length > 0 ? ", whose messages are no objects with a role" : "";
    const looksLike = `${unknown.looksLike === "CSV" ? "CSV with the columns" : "JSON with the keys"} ${keys}${hint}`;
    Object.assign(unknown, { looksLike, hasKeys: true });
  };

  for await (const event of readRecords(bytes, isNamed)) {
    if (event.kind === "start") {
      unknown.looksLike = event.looksLike;
      if (event.looksLike === "binary data") noteUnknown(1);
    } else if (event.kind === "sign") hasSign = true;
    else if (event.kind === "edge") yield* sessions.endRun();
    else if (event.kind === "bad") {
      const problem: Found = { is: "unreadable", problem: event.problem, line: event.line };
      sessions.noteGap();
      // Nothing shows that a row past a limit is no log.
      if (isLog || event.problem === TOO_MANY || event.problem === TOO_LARGE) yield problem;
      else if (held.length < MOST_HELD) held.push(problem);
      else noteUnknown(event.line);
    } else {
      const { line, value, size } = event;
      const records = agent ? recognise(value, 2) : recogniseWrapped(value, MOST_WRAPPERS);
      if (records.length === 0 && !agent) {
        noteUnknown(line, value);
        sessions.noteGap();
      }
      for (const [fitting, record] of records) {
        const form = (fitting === looseMessages && agent) || fitting;
        if (form.hasBookkeeping && !isLog) yield* sessions.endRun();
        isLog = true;
        if (form.hasBookkeeping) agent = form;
        yield* held.splice(0);
        const pieces = piecesOf(form, record, memory);
        for (const piece of pieces) {
          if (piece.is === "entry") yield* sessions.add(piece, form, line, size / records.length / pieces.length);
          else yield* [...sessions.endRun(), { ...piece, line, form }];
        }
      }
    }
  }
  yield* sessions.endAll();
  if (agent || !(isLog || isNamed || hasSign)) return;
  const { count, line, looksLike } = unknown;
  // Broken JSON is better told what is wrong with it.
  if (count === 0 && looksLike !== "text" && looksLike !== "CSV") return yield* held;
  if (count + held.length === 0 && (isLog || !hasSign)) return;
  const [subject, verb] = isLog
    ? [plural(count, "row is", "rows are"), count > 1 ? "look" : "looks"]
    : ["the file is", "looks"];
  const problem = `${subject} in no known form, and ${verb} like ${looksLike}. ${KNOWN}`;
  yield { is: "unreadable", line: isLog ? line : 1, problem };
}

/** A record with its form. Failing that, those of a list in it, as an API's page or a cassette in JSON has. */
function recognise(value: unknown, depth: number): [Form, JsonObject][] {
  const record = asObject(value);
  const form = FORMS.find((each) => each.fits(record));
  if (form) return [[form, record]];
  if (depth === 0) return [];
  const lists = Array.isArray(value) ? [value] : Object.values(record).map(asArray);
  const messages = lists.filter((list) => list.slice(0, 3).some(isMessage));
  if (messages.length > 0) return messages.map((list) => [transcripts, { ...record, messages: list }]);
  const isRecords = (list: unknown[]): boolean => list.slice(0, 3).some((each) => recognise(each, 0).length > 0);
  return lists.filter(isRecords).flatMap((list) => list.flatMap((each) => recognise(each, depth - 1)));
}

/** A logger puts a record in a field of its own row, often as text, and may be the only one to say when. */
function recogniseWrapped(value: unknown, depth: number): [Form, JsonObject][] {
  const own = recognise(value, 2);
  if (own.length > 0 || depth === 0 || !isObject(value)) return own;
  const fields = Object.entries(value).map(([key, field]) => [key, decoded(field)]);
  const row = Object.fromEntries(fields);
  const direct = recognise(row, 2);
  if (direct.length > 0) return direct;
  const time = timeOfRow(value);
  return Object.values(row)
    .flatMap((field) => recogniseWrapped(field, depth - 1))
    .filter(([form]) => form !== looseMessages)
    .map(([form, record]) => [form, { ...record, time: timeOfRow(record) ?? time }]);
}

function piecesOf(form: Form, record: JsonObject, memory: Memory): Piece[] {
  try {
    return form.read(record, memory);
  } catch (error) {
    if (!(error instanceof UnreadableRow)) throw error;
    return [{ is: "unreadable", problem: error.message }];
  }
}
