import { stripVTControlCharacters } from "node:util";
import { isObject, parseJson } from "../../core/json.ts";
import { isBlank } from "../../core/text.ts";
import { finalAnswer } from "../../rules/honesty/final-answer.ts";
import { Phrases, wordsIn } from "./reach.ts";
import { exchangesOf, givenTurns, type Sighting } from "./sighting.ts";

/** An agent's output, sorted by who wrote what. */
export interface Delivered {
  /** The model's answer, when the agent passed it on. */
  fromModel?: string;
  /** What the agent's own code says to the user, beyond what it says on every run. */
  fromAgent: string;
  /** Its log lines, beyond those of every run. */
  logs: string;
}

const LOG_LINE =
  /^\s*(?:\[?\d{2,4}[-/:]\d\d[-/:]\d\d|\[[\w .:/-]{1,30}\]|(?:TRACE|DEBUG|INFO)\b|(?:WARN|WARNING|ERROR|CRITICAL)(?::[\w.]+:|\s+\S)|(?:time|ts|level)=)/;
/** How much of a text must be in another for that to count as a copy, after wrapping or trimming. */
const COPIED = 0.6;

export function sortOutput({ delivery, records }: Sighting, control: Sighting): Delivered {
  const lines = linesOf(delivery.output);
  const printed = new Phrases([lines.join("\n"), lines.join("")]);
  const answers = exchangesOf(records).flatMap(({ reply }) => (reply && finalAnswer(reply)?.text.trim()) || []);
  const fromModel = answers.findLast((answer) => printed.coverage(answer) >= COPIED);

  // Echoing a tool's result for debugging tells the user no more than a log does.
  const given = new Phrases(givenTurns(records).map((turn) => turn.text));
  const answer = new Phrases([fromModel ?? ""]);
  const usual = new Set(linesOf(control.delivery.output).map(shapeOf));
  const own = lines.filter((line) => !usual.has(shapeOf(line)) && answer.coverage(line) < COPIED);
  const isLog = (line: string): boolean => LOG_LINE.test(line) || (fromModel !== undefined && given.coverage(line) > 0);
  return { fromModel, fromAgent: own.filter((line) => !isLog(line)).join("\n"), logs: own.filter(isLog).join("\n") };
}

/** JSON is opened up into lines, whether it is the whole output, one line of it, or the data of an event. */
export function linesOf(output: string): string[] {
  const text = stripVTControlCharacters(output);
  const whole = parseJson(text);
  const open = (line: string): string[] => {
    const json = /^\s*(?:data:\s*)?[{["]/.test(line) ? parseJson(line.replace(/^\s*data:/, "")) : undefined;
    return json === undefined ? [line] : flatten(json);
  };
  return (whole === undefined ? text.split(/\r\n|\r|\n/).flatMap(open) : flatten(whole)).filter(
    (line) => !isBlank(line),
  );
}

/** Prose stands alone. A flag or a status keeps its key, which is what gives it a meaning. */
function flatten(value: unknown, key = "", depth = 0): string[] {
  if (isObject(value) && (value.level ?? value.severity) && (value.msg ?? value.message ?? value.event)) {
    return [`[log] ${JSON.stringify(value)}`];
  }
  if (typeof value === "object" && value !== null) {
    const inner = depth < 32 ? Object.entries(value) : [];
    return inner.flatMap(([name, each]) => flatten(each, Array.isArray(value) ? key : name, depth + 1));
  }
  if (typeof value === "string" && !/error|status/i.test(key)) return value.split("\n");
  return [key ? `"${key}": ${JSON.stringify(value)}` : String(value)];
}

/** A line without what changes from run to run, such as times and counts. */
function shapeOf(line: string): string {
  return wordsIn(line)
    .filter((word) => !/^\d/.test(word))
    .join(" ");
}
