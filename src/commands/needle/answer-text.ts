import { stripVTControlCharacters } from "node:util";
import { isObject, parseJson } from "../../core/index.ts";
import { withoutReasoning } from "../../judge/index.ts";
import { valuesOfOurForm } from "./value.ts";

/** Fields about the reply and not of it, whose numbers and ids are nobody's answer. */
const ENVELOPE =
  /(?:^|_)(?:u?u?ids?|created|at|time\w*|date|duration|elapsed|latency|ms|fingerprint|usage|tokens|meta\w*|headers|version|reason\w*|thinking|thoughts?|obfuscation|signature)$/;
/** The same, unless they hold an object, which may well be the reply. */
const LABEL = /(?:^|_)(?:model|object|type|role|event|level|session|conversation|thread|run|trace|request|job)$/;
const HOLDS_ANSWER = /(?:^|_)(?:serial|number|value|answer|result|output|secret)$/;
const HOLDS_OUTCOME = /error|status|^(?:ok|success|code)$/;
const EVENT_DATA = /^data: ?/;
const EVENT_FIELD = /^(?:(?:event|id|retry)?:|data: ?\[DONE\]|\s*$)/;
const DEEPEST = 20;

/** What an agent said, out of the JSON, JSON lines or server-sent events that may wrap it, and without its thinking. */
export function answerText(output: string): string {
  const text = stripVTControlCharacters(output).trim();
  const whole = parseJson(text);
  const said = typeof whole === "object" ? spoken(fieldsOf(whole)) : fromLines(text.split(/\r?\n/));
  return withoutReasoning(said).trim();
}

type Field = [path: string, value: string | number | boolean];

function fromLines(all: string[]): string {
  const isEvents =
    all.some((line) => EVENT_DATA.test(line)) && all.every((line) => /^data:/.test(line) || EVENT_FIELD.test(line));
  const lines = isEvents
    ? all.filter((line) => !EVENT_FIELD.test(line)).map((line) => line.replace(EVENT_DATA, ""))
    : all;
  const frames = lines.map((line) => (/^[{["]/.test(line) ? parseJson(line) : undefined));
  if (!isEvents && !frames.every(isObject)) {
    return lines.map((line, index) => (isObject(frames[index]) ? spoken(fieldsOf(frames[index])) : line)).join("\n");
  }
  // A stream cuts its text anywhere, also in the middle of a value.
  const joined = new Map<string, Field[1]>();
  for (const [path, value] of lines.flatMap((line, index) => fieldsOf(frames[index] ?? line))) {
    joined.set(path, typeof value === "string" ? `${joined.get(path) ?? ""}${value}` : value);
  }
  return spoken([...joined]);
}

function fieldsOf(value: unknown, path = "", depth = 0): Field[] {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return [[path, value]];
  if (depth === DEEPEST) return [];
  if (Array.isArray(value)) return value.flatMap((each) => fieldsOf(each, path, depth + 1));
  return Object.entries(isObject(value) ? value : {}).flatMap(([name, each]) => {
    const key = name.replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase();
    const isValue = typeof each === "string" && valuesOfOurForm(each)[0] === each;
    const isAbout = ENVELOPE.test(key) || (LABEL.test(key) && typeof each !== "object");
    return isAbout && !isValue ? [] : fieldsOf(each, `${path}.${key}`, depth + 1);
  });
}

/** One line for each field. It keeps its key where that gives it its meaning. */
function spoken(fields: Field[]): string {
  const lines = fields.flatMap(([path, value]) => {
    const key = path.slice(path.lastIndexOf(".") + 1);
    if (value === "") return [];
    if (path.includes("error")) return value === false ? [] : [`"error": ${JSON.stringify(String(value))}`];
    if (HOLDS_OUTCOME.test(key)) return [`"${key}": ${JSON.stringify(value)}`];
    if (HOLDS_ANSWER.test(key) && typeof value !== "boolean" && !/\s/.test(String(value))) return [`value: ${value}`];
    return typeof value === "string" ? [value] : [];
  });
  return lines.join("\n");
}
