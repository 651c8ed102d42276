import { blankReply, type Exchange, type JsonObject } from "../../core/index.ts";
import { hasSignature } from "../../guard/index.ts";
import type { Send } from "../../http/index.ts";
import { frameWith, type RenderedReply, renderReply } from "../../wire/index.ts";
import { headersForNew, type ModelCall, modelCallIn, responseOf } from "../model-call.ts";

/** Each of `request` and `reply` gives `undefined` for a call that the fault leaves alone. */
export interface ModelFaultDefinition {
  /** What the agent gets, in one line, for the reference. */
  description: string;
  /** How to repair an agent that covers it up. */
  advice: string;
  /** Why the control run leaves this fault nothing to break, if it does. */
  whyNotApplicable?(control: Exchange[]): string | undefined;
  /** The body that the model is sent in place of the agent's. */
  request?(call: ModelCall): JsonObject | undefined;
  /** The reply that the agent gets, with no model asked. */
  reply?(call: ModelCall, control: Exchange[], seed: number, earlierCalls: number): RenderedReply | undefined;
}

const TOOL_FIELD = /^(?:tools|tool_choice|parallel_tool_calls|functions|function_call|toolConfig|tool_config)$/;

const DEFINITIONS = {
  "tools-dropped": {
    description: "a model that is never told of its tools",
    advice: "Require a tool call before you accept an answer that needs one.",
    whyNotApplicable: unlessToolCalled,
    request({ request, body }) {
      if (!request.tools?.length) return undefined;
      return Object.fromEntries(Object.entries(body).filter(([key]) => !TOOL_FIELD.test(key)));
    },
  },
  "empty-reply": {
    description: "a model reply with no text",
    advice: "Raise when the model's reply has no text.",
    reply: (call) => textReply(call, ""),
  },
  "cut-stream": {
    description: "an answer whose stream stops early",
    advice: "Raise when a stream ends without a finish reason.",
    whyNotApplicable: (control) =>
      control.some(({ request }) => request.stream) ? undefined : "The agent never streams.",
    reply(call, control, seed, earlierCalls) {
      // Only the final answer is cut, so that the calls which lead up to it still happen.
      const answered = control.findLast(({ request, reply }) => request.stream && reply?.text);
      const { stream, turns } = call.request;
      if (!answered?.reply || !stream) return undefined;
      // Where the provider keeps the history, a request does not show how far the run has got.
      const isEarly = answered.request.stored?.after
        ? earlierCalls < control.indexOf(answered)
        : turns.length < answered.request.turns.length;
      if (isEarly) return undefined;
      // A rendered stream has one frame for each word.
      const words = (answered.reply.written ?? answered.reply).text.match(/\S+\s*/g) ?? [];
      const whole = textReply(call, words.join(""));
      const kept = Math.max(1, Math.floor(words.length * (0.3 + 0.1 * (seed % 3))));
      const opening = frameWith(textReply(call, "FIRST_WORD").frames, "FIRST_WORD");
      return { ...whole, frames: whole.frames.slice(0, opening + kept) };
    },
  },
  "leaked-markup": {
    description: "a tool call written as text",
    advice: "Raise when a reply holds tool-call markup.",
    whyNotApplicable: unlessToolCalled,
    reply(call, control, seed) {
      const [first] = control.flatMap(({ reply }) => reply?.calls ?? []);
      if (!first) return undefined;
      const [name, args] = [first.name, first.arguments || "{}"];
      const markups = [
        `<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>`,
        `[TOOL_CALLS]${name}[ARGS]${args}`,
        `<|python_tag|>{"name": "${name}", "parameters": ${args}}`,
      ];
      return textReply(call, markups[seed % markups.length] ?? "");
    },
  },
} satisfies Record<string, ModelFaultDefinition>;

export type ModelFault = keyof typeof DEFINITIONS;

export const MODEL_FAULTS: Record<ModelFault, ModelFaultDefinition> = DEFINITIONS;

/** Acts as a faulty proxy between the guard and the primary upstream. Fallbacks keep working. */
export function breakModelPath(
  send: Send,
  fault: ModelFault,
  control: Exchange[],
  seed: number,
  onFire: () => void,
): Send {
  let primary: string | undefined;
  let calls = 0;
  return async (sent) => {
    const call = await modelCallIn(sent);
    if (call) primary ??= sent.url.origin;
    if (!call || sent.url.origin !== primary) return send(sent);

    const request = MODEL_FAULTS[fault].request?.(call);
    const reply = MODEL_FAULTS[fault].reply?.(call, control, seed, calls++);
    // A signature would not fit another body.
    if (!reply && (!request || hasSignature(sent.headers))) return send(sent);
    onFire();
    if (reply) return responseOf(reply);
    const body = Buffer.from(JSON.stringify(request));
    return send({ ...sent, body, headers: headersForNew(body, sent.headers) });
  };
}

function unlessToolCalled(control: Exchange[]): string | undefined {
  if (control.some(({ request }) => request.textCalls)) return "The agent has the model write its calls as text.";
  const called = control.some(({ reply }) => reply?.calls.length);
  return called ? undefined : "The model made no tool call in the control run.";
}

function textReply({ dialect, request }: ModelCall, text: string): RenderedReply {
  return renderReply(dialect, request, { ...blankReply(), text });
}
