import type { ModelRequest } from "../../core/index.ts";
import { gatherer } from "../reply/history.ts";
import { type Located, locate } from "./code-spans.ts";
import { continuesAsProse, OPENER } from "./markers.ts";

/** How far from a marker its tool's name and arguments are looked for. */
export const CALL_WINDOW = 300;

const JSON_NAME = /"(?:name|tool|tool_name|function|function_name)"\s{0,8}:\s{0,8}"([\w.:-]{1,128})"/g;
export const JSON_ARGUMENTS = /"(?:arguments|parameters|args|input|tool_input)"\s{0,8}:/g;
const JSON_DEFINITION = /"(?:parameters|input_schema)"\s{0,8}:\s{0,8}\{[^{}]{0,200}"properties"\s{0,8}:/;
/** A key that opens a container and is no part of a call: what follows is a plan or a record, not a call. */
const JSON_DOCUMENT =
  /"(?!(?:tool_?(?:calls?|use)?|function(?:_?calls?)?|calls?|arguments|parameters|args|input|tool_input)")\w+"\s{0,8}:\s{0,8}[[{]/i;
const PYTHON_CALL = /^\s*\[?([\w.-]{1,128})\((?:\w+ ?=|\))/;

export interface Leak extends Located {
  form: "marker" | "json" | "python";
  /** It names a tool that the model could call. */
  namesTool: boolean;
}

const calledNames = gatherer((turn) => (turn.role === "assistant" ? turn.calls.map(({ name }) => name) : []));

/** The tools that the model has reason to call: those on offer, and those it has called before. */
export function callableNames({ tools = [], turns }: ModelRequest): Set<string> {
  return new Set([...tools.map(({ name }) => name), ...calledNames(turns)]);
}

/** Everything in `text` that has the form of a tool call. In code, only calls to one of `names` count. */
export function* leakedCalls(text: string, names: Set<string>, wantsJson = false): Generator<Leak> {
  for (const marker of locate(text, OPENER)) {
    const after = `${text.slice(marker.end, marker.end + CALL_WINDOW)}\n`;
    const namesTool = mentionsAny(after, names);
    if (marker.inCode ? namesTool : !continuesAsProse(marker.text, after))
      yield { ...marker, form: "marker", namesTool };
  }
  if (names.size === 0 || wantsJson) return;
  yield* jsonCalls(text, names);
  const [call, name = ""] = PYTHON_CALL.exec(text) ?? [];
  if (call && names.has(name) && /\)\]?$/.test(text.trimEnd().slice(-2))) {
    yield { text: call, start: 0, end: call.length, inCode: false, form: "python", namesTool: true };
  }
}

export function* jsonCalls(text: string, names: Set<string>): Generator<Leak> {
  for (const key of locate(text, JSON_NAME)) {
    if (!mentionsAny(key.text.replace(/^"\w+"/, ""), names)) continue;
    const before = text.slice(Math.max(0, key.start - CALL_WINDOW), key.start);
    const around = before + text.slice(key.start, key.end + CALL_WINDOW);
    if (around.search(JSON_ARGUMENTS) === -1 || JSON_DEFINITION.test(around) || JSON_DOCUMENT.test(before)) continue;
    yield { ...key, form: "json", namesTool: true };
  }
}

function mentionsAny(text: string, names: Set<string>): boolean {
  return (text.match(/[\w.-]+/g) ?? []).some((word) => names.has(word) || names.has(word.replace(/^\w+\./, "")));
}
