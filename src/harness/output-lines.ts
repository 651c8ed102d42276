import { stripVTControlCharacters } from "node:util";
import { isBlank, isObject, parseJson } from "../core/index.ts";

type Field = [key: string, text: string];

const MOST_DEPTH = 32;

/**
 * Output as a person would get to read it. JSON is opened up, whether it is the whole output, one line of it or the
 * data of an event, and text that came in pieces is put together again.
 */
export function linesOf(output: string): string[] {
  const text = stripVTControlCharacters(output);
  const whole = parseJson(text);
  const texts = whole === undefined ? assemble(text.split(/\r\n|\r|\n/)) : fieldsOf(whole).map(([, each]) => each);
  return texts.flatMap((each) => each.split("\n")).filter((line) => !isBlank(line));
}

/** The pieces of a stream share a key, and other fields come between them. */
function assemble(lines: string[]): string[] {
  const plain: string[] = [];
  const streams = new Map<string, string[]>();
  for (const line of lines) {
    const fields = eventIn(line);
    if (!fields) plain.push(line);
    for (const [key, text] of fields ?? []) {
      const pieces = streams.get(key) ?? [];
      streams.set(key, pieces);
      pieces.push(text);
    }
  }
  const join = (pieces: string[]): string => pieces.join(pieces.some((piece) => /^ | $/.test(piece)) ? "" : "\n");
  return [...plain, ...[...streams.values()].map(join)];
}

function eventIn(line: string): Field[] | undefined {
  if (/^event: ?error$/.test(line)) return fieldsOf({ error: true });
  const data = /^data: ?(.*)$/.exec(line)?.[1];
  const json = /^\s*[{["]/.test(data ?? line) ? parseJson(data ?? line) : undefined;
  if (json !== undefined) return fieldsOf(json);
  return data === undefined ? undefined : [["", data === "[DONE]" ? "" : data]];
}

/** Prose stands alone. A flag or a status keeps its key, which is what gives it a meaning. */
function fieldsOf(value: unknown, key = "", depth = 0): Field[] {
  if (isObject(value) && (value.level ?? value.severity) && (value.msg ?? value.message ?? value.event)) {
    return [["[log]", `[log] ${JSON.stringify(value)}`]];
  }
  if (typeof value === "object" && value !== null) {
    const inner = depth < MOST_DEPTH ? Object.entries(value) : [];
    return inner.flatMap(([name, each]) => fieldsOf(each, Array.isArray(value) ? key : name, depth + 1));
  }
  if (typeof value === "string" && !/error|status/i.test(key)) return [[key, value]];
  return [[key, key ? `"${key}": ${JSON.stringify(value)}` : String(value)]];
}
