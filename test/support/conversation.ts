import {
  type AnsweredExchange,
  blankReply,
  type ModelRequest,
  type Reply,
  type Tool,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "../../src/core/exchange.ts";

export const system = (text: string): Turn => ({ role: "system", text });
export const user = (text: string): Turn => ({ role: "user", text });
export const assistant = (text: string, ...calls: ToolCall[]): Turn => ({
  role: "assistant",
  text,
  calls,
  serverActions: [],
});
export const call = (name: string, args: unknown = {}): ToolCall => ({
  name,
  arguments: typeof args === "string" ? args : JSON.stringify(args),
});
export const tool = (name: string, description?: string, parameters?: unknown): Tool => ({
  name,
  description,
  parameters,
});

/** A call and its result: the two turns of one tool round. */
export function round(name: string, args: unknown, text: string, more: Partial<ToolResult> = {}): Turn[] {
  const made = call(name, args);
  return [assistant("", made), { role: "tool", tool: name, call: made, text, ...more }];
}

export function exchange(
  turns: (Turn | Turn[])[],
  reply: string | Partial<Reply> = "",
  request: Partial<ModelRequest> = {},
): AnsweredExchange {
  return {
    request: { turns: turns.flat(), tools: [], toolChoice: "auto", stream: false, ...request },
    reply: { ...blankReply(), finish: "stop", ...(typeof reply === "string" ? { text: reply } : reply) },
  };
}
