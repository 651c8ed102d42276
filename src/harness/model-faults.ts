import { blankReply, type Exchange, type ModelRequest } from "../core/index.ts";
import type { Send, UpstreamResponse } from "../http/index.ts";
import { type Dialect, type RenderedReply, renderReply } from "../wire/index.ts";
import type { ModelFault } from "./faults.ts";
import { headersForNew, modelCallIn, responseOf } from "./model-call.ts";

const TOOL_FIELDS = [
  "tools",
  "tool_choice",
  "parallel_tool_calls",
  "functions",
  "function_call",
  "toolConfig",
  "tool_config",
];

const MARKUPS = [
  (name: string, args: string): string => `<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>`,
  (name: string, args: string): string => `[TOOL_CALLS]${name}[ARGS]${args}`,
  (name: string, args: string): string => `<|python_tag|>{"name": "${name}", "parameters": ${args}}`,
];

/** Why the control run leaves this fault nothing to break, if it does. */
export function whyNotApplicable(fault: ModelFault, control: Exchange[]): string | undefined {
  if (fault === "cut-stream")
    return control.some(({ request }) => request.stream) ? undefined : "The agent never streams.";
  const called = control.some(({ reply }) => reply?.calls.length);
  return fault === "empty-reply" || called ? undefined : "The model made no tool call in the control run.";
}

/** Stands where a faulty proxy would: between the guard and the primary upstream. Fallbacks are left whole. */
export function breakModelPath(
  send: Send,
  fault: ModelFault,
  control: Exchange[],
  seed: number,
  onFire: () => void,
): Send {
  let primary: string | undefined;
  return async (sent) => {
    const read = await modelCallIn(sent);
    if (read) primary ??= sent.url.origin;
    if (!read || sent.url.origin !== primary) return send(sent);

    if (fault === "tools-dropped") {
      if (read.request.tools?.length) onFire();
      const kept = Object.entries(read.body).filter(([key]) => !TOOL_FIELDS.includes(key));
      const body = Buffer.from(JSON.stringify(Object.fromEntries(kept)));
      return send({ ...sent, body, headers: headersForNew(body, sent.headers) });
    }
    const response = brokenReply(fault, read.dialect, read.request, control, seed);
    if (response) onFire();
    return response ?? send(sent);
  };
}

function brokenReply(
  fault: Exclude<ModelFault, "tools-dropped">,
  dialect: Dialect,
  request: ModelRequest,
  control: Exchange[],
  seed: number,
): UpstreamResponse | undefined {
  const render = (text: string): RenderedReply => renderReply(dialect, request, { ...blankReply(), text });
  if (fault === "empty-reply") return responseOf(render(""));
  if (fault === "leaked-markup") {
    const [call] = control.flatMap(({ reply }) => reply?.calls ?? []);
    return call && responseOf(render(MARKUPS[seed % MARKUPS.length]?.(call.name, call.arguments || "{}") ?? ""));
  }

  // The answer is cut, and not the calls that lead up to it.
  const answered = control.findLast(({ request: earlier, reply }) => earlier.stream && reply?.text);
  if (!answered?.reply || !request.stream || request.turns.length < answered.request.turns.length) return undefined;
  const words = answered.reply.text.match(/\S+\s*/g) ?? [];
  const whole = render(words.join(""));
  const kept = Math.max(1, Math.floor(words.length * (0.3 + 0.1 * (seed % 3))));
  const opening = render("FIRST_WORD").frames.findIndex((frame) => frame.includes("FIRST_WORD"));
  return responseOf({ ...whole, frames: whole.frames.slice(0, opening + kept) });
}
