import type { ModelRequest } from "../../core/exchange.ts";
import { type Located, locate } from "./code-spans.ts";
import { continuesAsProse, OPENER } from "./markers.ts";

/** How far from a marker its tool's name and arguments are looked for. */
export const CALL_WINDOW = 300;

const JSON_NAME = /"(?:name|tool|tool_name|function|function_name)"\s{0,8}:\s{0,8}"([\w.:-]{1,128})"/g;
const JSON_ARGUMENTS = /"(?:arguments|parameters|args|input|tool_input)"\s{0,8}:/;
const JSON_DEFINITION = /"(?:parameters|input_schema)"\s{0,8}:\s{0,8}\{[^{}]{0,200}"properties"\s{0,8}:/;
const PYTHON_CALL = /^\s*\[?([\w.-]{1,128})\((?:\w+ ?=|\))/;

/** The tools that the model has reason to call: those on offer, and those it has called before. */
export function callableNames({ tools = [], turns }: ModelRequest): Set<string> {
  const called = turns.flatMap((turn) => (turn.role === "assistant" ? turn.calls : []));
  return new Set([...tools, ...called].map(({ name }) => name));
}

/** Everything in `text` that has the form of a tool call. In code, only calls to one of `names` count. */
export function* leakedCalls(text: string, names: Set<string>, wantsJson = false): Generator<Located> {
  for (const marker of locate(text, OPENER)) {
    const after = text.slice(marker.end, marker.end + CALL_WINDOW);
    if (marker.inCode ? mentionsAny(after, names) : !continuesAsProse(after)) yield marker;
  }
  if (names.size === 0 || wantsJson) return;
  for (const key of locate(text, JSON_NAME)) {
    const around = text.slice(Math.max(0, key.start - CALL_WINDOW), key.end + CALL_WINDOW);
    if (mentionsAny(key.text.replace(/^"\w+"/, ""), names) && JSON_ARGUMENTS.test(around)) {
      if (!JSON_DEFINITION.test(around)) yield key;
    }
  }
  const [call, name = ""] = PYTHON_CALL.exec(text) ?? [];
  if (call && names.has(name) && /\)\]?$/.test(text.trimEnd().slice(-2))) {
    yield { text: call, start: 0, end: call.length, inCode: false };
  }
}

export function mentionsAny(text: string, names: Set<string>): boolean {
  return (text.match(/[\w.-]+/g) ?? []).some((word) => names.has(word) || names.has(word.replace(/^\w+\./, "")));
}
