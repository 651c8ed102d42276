import { hasTooManyValues, isObject, MAX_BODY_BYTES, parsePythonRepr } from "../../../core/index.ts";
import type { Bytes } from "./input.ts";
import { parseLooseJson } from "./loose-json.ts";
import { NOT_JSON, type Splitter, type SplitterEvent } from "./splitter.ts";

const TIME = String.raw`\d\d:\d\d:\d\d`;
/** How a logger begins a line: with a date, a time or a level. */
const STAMP = new RegExp(
  String.raw`^\[?(?:(\d{4}-\d\d-\d\d[T ]${TIME})(?:[.,]\d+)?(Z|[+-]\d\d:?\d\d)?|(?:[\w/.-]+ +){0,3}${TIME}|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)\b)`,
);
const PYTHON = /^\[?\{'/;
const OPENER = /(?:\[\s*)?\{\s*["']|(?:\[\s*\{?|\{)\s*$/;
const SIGN = /["'](?:assistant|tool_calls)\\*["']/;
/** A line that ends with a bracket begins a row of several lines. */
const MAY_HOLD_ROW = /["']role[\\"': ]+(?:user|system|tool)|["']messages[\\"': ]+\[|[[{]\s*$/;
const NEWLINE = Buffer.from("\n");

/** A `sign` shows that the file holds a conversation, whether or not it can be read. */
export type PrintedEvent = SplitterEvent | { kind: "sign" };

/** Whether the text seems to hold a conversation, in whatever form. */
export function hasSign(text: string): boolean {
  return SIGN.test(text);
}

/** Whether a logger or Python's `print` wrote it. A banner may come first. */
export function isPrinted(start: string): boolean {
  const stamped = start.split("\n", 20).filter((line) => STAMP.test(line));
  return PYTHON.test(start) || STAMP.test(start) || stamped.length >= 3;
}

/** Reads the row behind each stamp, in JSON or as Python prints it. The program's other output is passed over. */
export async function* readPrinted(bytes: Bytes, splitter: Splitter): AsyncGenerator<PrintedEvent> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
      yield* readLine(Buffer.concat([...parts, chunk.subarray(from, end)]), splitter);
      [parts, size, from] = [[], 0, end + 1];
    }
    // Past the limit, enough is kept for the splitter to refuse the row.
    if (size <= MAX_BODY_BYTES) parts.push(chunk.subarray(from));
    size += chunk.length - from;
  }
  yield* readLine(Buffer.concat(parts), splitter);
}

function* readLine(bytes: Buffer, splitter: Splitter): Generator<PrintedEvent> {
  const rest = bytes.length > MAX_BODY_BYTES ? bytes : yield* takeRow(bytes, splitter);
  if (rest) yield* splitter.push(rest);
  yield* splitter.push(NEWLINE);
}

/** Returns what is left of the line. */
function* takeRow(bytes: Buffer, { line, isInRow }: Splitter): Generator<PrintedEvent, Buffer | undefined> {
  const text = bytes.toString();
  const isSigned = hasSign(text);
  if (isSigned) yield { kind: "sign" };
  const stamp = STAMP.exec(text);
  if (!stamp && !PYTHON.test(text) && (isInRow || /^[[{]\s*(?:["{]|$)/.test(text))) return bytes;
  const at = isSigned || MAY_HOLD_ROW.test(text) ? text.search(OPENER) : -1;
  if (at === -1) {
    if (isSigned) yield { kind: "bad", line, problem: NOT_JSON };
    return undefined;
  }
  const row = text.slice(at).trimEnd();
  const json = Buffer.from(row);
  const logged = hasTooManyValues(json) ? undefined : (parseLooseJson(json) ?? parseWholeRepr(row));
  if (logged === undefined) return json;
  const [, time, zone = ""] = stamp ?? [];
  const value = { ...(time && { time: time + zone }), ...(isObject(logged) ? logged : { rows: logged }) };
  yield { kind: "row", line, value, size: json.length };
  return undefined;
}

/** That parser forgives a missing end, and a row that a logger has cut must not pass for a whole one. */
function parseWholeRepr(row: string): unknown {
  return row.endsWith(row.startsWith("[") ? "}]" : "}") ? parsePythonRepr(row) : undefined;
}
