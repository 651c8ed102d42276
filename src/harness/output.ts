import { stripVTControlCharacters } from "node:util";
import { isBlank, isObject, parseJson } from "../core/index.ts";
import { isHtml, readHtml } from "../judge/index.ts";

/** One value in an agent's JSON. A line of plain text is a field with an empty path. */
interface Field {
  /** The keys that lead to it. Arrays add none. */
  path: string[];
  value: unknown;
}

/** Which parts of an agent's JSON a command reads, and how it puts them into words. */
export interface OutputStyle {
  /** Sees each value before it is opened, as a JSON replacer does. `undefined` leaves the value out. */
  replace(key: string, value: unknown): unknown;
  /** `undefined` leaves the field out. */
  lineOf(field: Field): string | undefined;
  /** What joins the pieces of a stream when none begins or ends with a space. */
  separator: string;
}

const MOST_DEPTH = 32;
const EVENT_DATA = /^data: ?(.*)$/;
const EVENT_METADATA = /^(?:event|id|retry)?:/;
/** Under these keys a string is a flag and no prose. */
const STATUS_KEY = /error|status/i;

/** Prose stands alone, and any other value keeps its key. A structured log record becomes one log line. */
const EVERYTHING: OutputStyle = {
  replace(_, value) {
    const isLog = isObject(value) && (value.level ?? value.severity) && (value.msg ?? value.message ?? value.event);
    return isLog ? { "[log]": `[log] ${JSON.stringify(value)}` } : value;
  },
  lineOf(field) {
    const key = field.path.at(-1);
    return key && !isProse(field) ? `"${key}": ${JSON.stringify(field.value)}` : String(field.value);
  },
  separator: "\n",
};

/** What a person gets to read of an output: the text of a page, or else its lines. */
export function readableText(output: string): string {
  return isHtml(output) ? readHtml(output).text : linesOf(output).join("\n");
}

/**
 * An agent's output as lines of text. JSON is opened up, whether it is the whole output, one line of it or the data of
 * a server-sent event, and text that was streamed in pieces is joined.
 */
export function linesOf(output: string, style = EVERYTHING): string[] {
  const text = stripVTControlCharacters(output);
  const whole = jsonIn(text);
  const fields = whole === undefined ? fieldsOfLines(text.split(/\r\n|\r|\n/), style) : fieldsOf(whole, style);
  return fields.flatMap((field) => style.lineOf(field)?.split("\n") ?? []).filter((line) => !isBlank(line));
}

function fieldsOfLines(all: string[], style: OutputStyle): Field[] {
  const lines = all.filter((line) => !isBlank(line));
  const isEvents =
    lines.some((line) => EVENT_DATA.test(line)) &&
    lines.every((line) => EVENT_DATA.test(line) || EVENT_METADATA.test(line));
  const messages = lines.map((line) => messageIn(line) ?? (isEvents ? [] : undefined));
  const separator = messages.includes(undefined) ? "\n" : style.separator;

  // The pieces of one text share a path. The text takes the place of its last piece, since an answer comes last.
  const groups = new Map<string | Field, Field[]>();
  for (const [index, message] of messages.entries()) {
    for (const field of message === undefined ? [{ path: [], value: lines[index] }] : fieldsOf(message, style)) {
      const key = message !== undefined && isProse(field) ? field.path.join(".") : field;
      const pieces = groups.get(key) ?? [];
      pieces.push(field);
      groups.delete(key);
      groups.set(key, pieces);
    }
  }
  return Array.from(groups.values(), (pieces) => joined(pieces, separator));
}

function joined(pieces: Field[], separator: string): Field {
  const [first] = pieces as [Field];
  if (pieces.length === 1) return first;
  const texts = pieces.map(({ value }) => String(value));
  return { ...first, value: texts.join(texts.some((text) => /^ | $/.test(text)) ? "" : separator) };
}

/** What a line holds as JSON or as an event. `undefined` for plain text. */
function messageIn(line: string): unknown {
  if (/^event: ?error$/.test(line)) return { error: true };
  const data = EVENT_DATA.exec(line)?.[1];
  return data === "[DONE]" ? [] : (jsonIn(data ?? line) ?? data);
}

function jsonIn(text: string): unknown {
  return /^\s*[{["]/.test(text) ? parseJson(text) : undefined;
}

function fieldsOf(given: unknown, style: OutputStyle, path: string[] = [], key = "", depth = 0): Field[] {
  const value = style.replace(key, given);
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null) return [{ path, value }];
  const inner = depth < MOST_DEPTH ? Object.entries(value) : [];
  return inner.flatMap(([name, each]) =>
    fieldsOf(each, style, Array.isArray(value) ? path : [...path, name], name, depth + 1),
  );
}

function isProse({ path, value }: Field): boolean {
  return typeof value === "string" && !STATUS_KEY.test(path.at(-1) ?? "");
}
