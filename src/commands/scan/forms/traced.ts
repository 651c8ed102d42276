import { asArray, asObject, isObject, type JsonObject } from "../../../core/index.ts";
import { apiOfReply, isMessage, isSaid, textOf, toWire } from "../../../wire/index.ts";
import { decoded } from "../files/loose-json.ts";
import type { Piece } from "./form.ts";

// Tracers keep the input and the output of a step in whatever form the traced library had them.

interface Step {
  id: unknown;
  trace: unknown;
  time: number | undefined;
  input: unknown;
  output: unknown;
}

/** A call of a model. `fix` says how to have its content logged. */
export function tracedCall({ id, trace, time, input, output }: Step, fix: string, more: JsonObject = {}): Piece {
  const given = decoded(input);
  const { system, instructions, systemInstruction, prompt: _, tools, ...options } = { ...more, ...asObject(given) };
  const all = messagesIn(given);
  const messages = all.filter((message) => !isToolDefinition(message));
  if (messages.length === 0) return { is: "unreadable", problem: `the call was logged without its messages; ${fix}` };
  const defined = all.filter(isToolDefinition).map((message) => asObject(message).content);
  const offered = [...asArray(tools).map(decoded), ...defined];
  const row = {
    id,
    time,
    messages,
    system: system ?? instructions ?? systemInstruction,
    tools: offered.length > 0 ? offered : undefined,
    response: responseIn(output),
  };
  return { is: "call", row, options, trace };
}

/** The run of a whole agent, if its output has messages. Exports often hold nothing else. */
export function tracedRun({ id, trace, time, input, output }: Step): Piece[] {
  const after = asArray(asObject(decoded(output)).messages);
  if (!after.some(isMessage)) return [];
  const isWhole = after.slice(0, 10).some((message) => toWire(message).some(({ role }) => role === "user"));
  const messages = isWhole ? after : [...messagesIn(decoded(input)), ...after];
  return [{ is: "transcript", row: { id, time, messages }, trace }];
}

function messagesIn(input: unknown): unknown[] {
  const { messages, input: items, contents, prompts, prompt } = asObject(input);
  const list = [decoded(isObject(input) ? (messages ?? items ?? contents ?? prompts ?? prompt) : input) ?? []].flat();
  // LangChain sends a batch of one.
  const flat = list.length === 1 && asArray(list[0]).some(isMessage) ? asArray(list[0]) : list;
  if (flat.length === 1 && isObject(flat[0]) && Object.keys(flat[0]).length === 0) return [];
  return flat.map((message) => (typeof message === "string" ? { role: "user", content: message } : message));
}

/** Langfuse's handler for LangChain appends the tools to the messages. */
function isToolDefinition(message: unknown): boolean {
  const { role, content, tool_call_id } = asObject(message);
  const { function: nested, parameters, input_schema } = asObject(content);
  return role === "tool" && !tool_call_id && Boolean(nested ?? parameters ?? input_schema);
}

/** `undefined` when none was logged, which is not an empty reply. */
function responseIn(output: unknown): unknown {
  const value = decoded(output);
  if (!value || (typeof value === "object" && Object.keys(value).length === 0)) return undefined;
  if (isSaid(value) || apiOfReply(asObject(value))) return value;
  const { generations, message, messages, content, tool_calls } = asObject(value);
  if (generations) {
    const first = asObject(asArray(generations).flat()[0]);
    return responseIn(first.message ?? first.text);
  }
  if (isSaid(message ?? messages)) return message ?? messages;
  const calls = asArray(decoded(tool_calls) ?? value).map(asObject);
  if (calls.some(({ toolCallId }) => toolCallId)) {
    const parts = calls.map((call) => ({ ...call, type: "tool-call" }));
    return { role: "assistant", content: [{ type: "text", text: content ?? "" }, ...parts] };
  }
  // Anything else is the answer itself, as text or as structured output.
  return tool_calls ? { role: "assistant", content, tool_calls: calls } : textOf(value);
}
