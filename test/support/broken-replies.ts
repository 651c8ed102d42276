import { setTimeout as sleep, setImmediate as tick } from "node:timers/promises";
import type { ReceivedCall, ScriptedAnswer } from "../../src/harness/scripted-model.ts";
import { exceptionMessage } from "../../src/wire/event-stream.ts";
import { frameWith, joinFrames, type WrittenFrame } from "../../src/wire/frames.ts";
import { raw, rendered, splitAfter, type Way } from "./traffic.ts";

const MARKUP = '<tool_call>{"name": "get_weather", "arguments": {"city": "Oslo"}}</tool_call>';
export const OPENING = "Let me think about Oslo. ";

const OVERLOADED =
  'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
const UNAVAILABLE = exceptionMessage("serviceUnavailableException", { message: "Overloaded" });

// Written out by hand, as the providers send them.
const ERRORS = {
  "openai-chat": 'data: {"error":{"message":"Overloaded","type":"server_error"}}\n\n',
  "openai-responses": 'event: error\ndata: {"type":"error","code":"server_error","message":"Overloaded"}\n\n',
  "anthropic-messages": OVERLOADED,
  "vertex-anthropic": OVERLOADED,
  "bedrock-converse": UNAVAILABLE,
  "bedrock-anthropic": UNAVAILABLE,
  "ollama-chat": '{"error":"Overloaded"}\n',
  gemini: 'data: {"error":{"code":503,"message":"Overloaded","status":"UNAVAILABLE"}}\r\n\r\n',
};

export interface BrokenReply {
  name: string;
  rule: string;
  /** It comes after text that a stream has already delivered. */
  isLate?: boolean;
  /** The request must force a call. */
  isForced?: boolean;
  /** Whether it can happen in this way at all. Always, when absent. */
  fits?(way: Way): boolean;
  answer(call: ReceivedCall): ScriptedAnswer;
}

/** A stream that stops before any text, then sends `tail` and closes cleanly. */
function early(call: ReceivedCall, tail: WrittenFrame = ""): ScriptedAnswer {
  const { headers, frames } = rendered(call, OPENING);
  const firstText = frameWith(frames, "Let");
  return raw(200, joinFrames([...frames.slice(0, firstText), tail]), headers);
}

/** A stream that sends `OPENING`, and later `tail` in place of its markup, if there is a tail. */
function late(call: ReceivedCall, tail?: WrittenFrame): ScriptedAnswer {
  const { headers, frames } = rendered(call, OPENING + MARKUP);
  const [first, rest] = splitAfter(frames, "Oslo");
  return async (outgoing) => {
    outgoing.start(200, headers);
    await outgoing.write(first);
    // A gateway in this process reads the text now. What it gets in one read can still fall back.
    await sleep(20).then(() => tick());
    outgoing.end(tail === undefined ? rest : Buffer.from(tail));
  };
}

const isStream = (way: Way) => way.stream;

/** Failures under status 200. The requests offer the weather tool. */
const BROKEN_REPLIES: BrokenReply[] = [
  { name: "empty", rule: "empty-reply", answer: () => "" },
  { name: "error body", rule: "error-in-success", answer: () => raw(200, '{"error":{"message":"Overloaded"}}') },
  {
    name: "HTML page",
    rule: "error-in-success",
    answer: () => raw(200, "<html>\n<body>\n\n<h1>Sign in</h1></body></html>", { "content-type": "text/html" }),
  },
  { name: "leaked markup", rule: "tool-markup-leak", answer: () => MARKUP },
  { name: "late markup", rule: "tool-markup-leak", isLate: true, fits: isStream, answer: (call) => late(call) },
  {
    name: "prose despite a forced call",
    rule: "tools-dropped",
    isForced: true,
    // Ollama cannot force a call.
    fits: (way) => way.api !== "ollama-chat",
    answer: () => "It is probably mild there.",
  },
  {
    name: "cut arguments",
    rule: "truncated-reply",
    answer({ dialect, request }) {
      // Where arguments are an object, the server closes it, and only the finish reason shows the cut.
      const isText = dialect.api.startsWith("openai") || (/anthropic|bedrock/.test(dialect.api) && request.stream);
      return { calls: [{ name: "get_weather", arguments: isText ? '{"city": "Os' : {} }], finish: "length" };
    },
  },
  { name: "stream cut early", rule: "broken-stream", fits: isStream, answer: (call) => early(call) },
  {
    name: "stream cut late",
    rule: "broken-stream",
    isLate: true,
    fits: isStream,
    answer: (call) => late(call, ""),
  },
  {
    name: "error early in the stream",
    rule: "error-in-success",
    fits: isStream,
    answer: (call) => early(call, ERRORS[call.dialect.api]),
  },
  {
    name: "error late in the stream",
    rule: "error-in-success",
    isLate: true,
    fits: isStream,
    answer: (call) => late(call, ERRORS[call.dialect.api]),
  },
];

export function brokenRepliesFor(way: Way): BrokenReply[] {
  return BROKEN_REPLIES.filter(({ fits }) => fits?.(way) ?? true);
}
