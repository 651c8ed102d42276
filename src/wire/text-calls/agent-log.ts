import { asArray, asObject, isObject, type ModelRequest, matchesOf, type ToolCall } from "../../core/index.ts";
import { textOf } from "../content.ts";
import {
  callOf,
  type Found,
  leadingObject,
  parseLiteral,
  type Span,
  type TextHistory,
  trimmed,
  until,
} from "./protocol.ts";

// smolagents sends its history as a log in user messages, also when the model's calls are native.

export const CALLING = "Calling tools:\n";
export const INTERPRETER = "python_interpreter";
const LAST_OUTPUT = "Last output from code snippet:\n";
const RETRY = "\nNow let's retry";
const OPENS_LOG = /^(?:Observation:|Error:\n|Call id: |Now proceed and carry out this plan)/;
const ERROR = /^(?:Call id: .*\n)?Error:\n/gm;
const THROWN = /^Error:\nError executing tool '([\w.-]{1,80})' with arguments /gm;

/** What one step printed, the value of its last line, and its error. `undefined` when the user speaks. */
export function logIn(text: string): { printed: Span; value?: Span; error?: Span } | undefined {
  if (!OPENS_LOG.test(text) || /^New task:\n/m.test(text)) return undefined;
  const retry = text.lastIndexOf(RETRY);
  const error = retry === -1 ? undefined : [...matchesOf(text.slice(0, retry), ERROR)].at(-1);
  const end = error?.index ?? text.length;
  const start = Math.min(end, /^(?:Call id: .*\n)?Observation:\s?(?:Execution logs:\n)?/.exec(text)?.[0].length ?? 0);
  const last = text.lastIndexOf(LAST_OUTPUT, end);
  const logs = trimmed(text, start, last === -1 ? end : last);
  const value = trimmed(text, last + LAST_OUTPUT.length, end);
  const hasValue = last !== -1 && text.slice(value.start, value.end) !== "None";
  return {
    printed: logs,
    value: hasValue ? value : undefined,
    error: error && trimmed(text, error.index + error[0].length, retry),
  };
}

/** One line for each call is that call's result. Any other log of several calls is the result of them all. */
export function shareOut(text: string, printed: Span, calls: ToolCall[], all: ToolCall): Found[] {
  const lines = calls.length > 1 ? [...matchesOf(text.slice(printed.start, printed.end), /.+/g)] : [];
  if (lines.length === 0 || lines.length !== calls.length) {
    const [first = all] = calls;
    return [{ call: calls.every(({ name }) => name === first.name) ? first : all, ...printed }];
  }
  return lines.map(({ 0: line, index }, at) => {
    const start = printed.start + index;
    return { call: calls[at] ?? all, start, end: start + line.length };
  });
}

export function hasAgentLog({ turns, tools }: ModelRequest): boolean {
  const setsTask = turns[0]?.role === "system" && turns[1]?.text.startsWith("New task:\n") === true;
  return setsTask && (turns.length > 2 || Boolean(tools?.length));
}

export const agentLog: TextHistory = {
  read(text) {
    const at = text.lastIndexOf(`${CALLING}[`);
    const calls = asArray(at === -1 ? [] : parseLiteral(text.slice(at + CALLING.length).trim())).map((each) => {
      const { name, arguments: args } = asObject(asObject(each).function);
      return callOf(textOf(name), isObject(args) ? args : { code: args }, true);
    });
    return calls.length > 0 ? { text: "", calls } : undefined;
  },

  resultsIn(text, { calls }) {
    const end = text.search(THROWN);
    if (end === 0) return thrownIn(text);
    const log = logIn(end === -1 ? text : text.slice(0, end));
    if (!log || calls.length === 0) return log && thrownIn(text);
    const all = callOf("tools", {}, true);
    const own = log.error ? [{ call: calls.at(-1) ?? all, ...log.error, flagged: true }] : undefined;
    return [
      ...(own ?? [...shareOut(text, log.printed, calls, all), ...(log.value ? [log.value] : [])]),
      ...thrownIn(text),
    ];
  },

  // The log leaves out a call that raised, so its error joins the message before it, which may be the task.
  stepsIn(text) {
    const from = text.startsWith("New task:\n") ? text.search(THROWN) : -1;
    return from === -1 ? undefined : { from, found: thrownIn(text) };
  },
};

function thrownIn(text: string): Found[] {
  const parts = [...matchesOf(text, THROWN)];
  return parts.map(({ 0: lead, 1: name = "", index }, at) => {
    const part = text.slice(index, parts[at + 1]?.index);
    const call = callOf(name, leadingObject(part.slice(lead.length)) ?? {}, true);
    return { call, ...trimmed(text, index + "Error:\n".length, index + until(part, RETRY)), flagged: true };
  });
}
