import {
  asArray,
  asNumber,
  asObject,
  asString,
  blankReply,
  isObject,
  type JsonObject,
  type ModelRequest,
  type Tool,
  type Turn,
} from "../../core/index.ts";
import { Conversation, readContent } from "../content.ts";
import type { ProviderState } from "../dialect.ts";
import { readMessage } from "./reply.ts";

export function readRequest(body: JsonObject): ModelRequest | undefined {
  // A deferred call is answered with a ticket, not a reply.
  if (!Array.isArray(body.messages) || body.deferred === true) return undefined;
  return {
    model: asString(body.model),
    turns: readTurns(body.messages),
    tools: readTools(body),
    toolChoice: readToolChoice(body.tool_choice ?? body.function_call),
    stream: body.stream === true,
    maxTokens: asNumber(body.max_completion_tokens) ?? asNumber(body.max_tokens),
    mayShorten: asArray(body.transforms).length > 0 || asNumber(body.truncate_prompt_tokens) !== undefined,
    wantsJson: asString(asObject(body.response_format).type)?.startsWith("json"),
    answerFormat: body.response_format,
  };
}

export function readState({ tools, messages }: JsonObject): ProviderState {
  // LiteLLM and OpenRouter carry Claude's thinking in these fields.
  const holdsThinking = ({ thinking_blocks, reasoning_details }: JsonObject): boolean =>
    asArray(thinking_blocks ?? reasoning_details).some((block) => asObject(block).signature);
  return { acts: asArray(tools).some(mayWrite), isBound: asArray(messages).map(asObject).some(holdsThinking) };
}

/** Whether the provider runs this tool, and what it does can outlast the reply. The Responses API has the same tools. */
export function mayWrite(tool: unknown): boolean {
  const { type, allowed_tools, container, environment } = asObject(tool);
  if (type === "mcp") return asObject(allowed_tools).read_only !== true;
  if (type === "shell") return (asObject(environment).type ?? "local") !== "local";
  return typeof container === "string" || Boolean(asObject(container).network_policy);
}

/** Ollama's messages have this shape too, with `images` and `tool_name` beside it. */
export function readTurns(messages: unknown[]): Turn[] {
  const conversation = new Conversation();
  messages.forEach((value, index) => {
    const message = asObject(value);
    if (message.role === "assistant") {
      const said = blankReply();
      readMessage(message, said);
      conversation.addAssistant(said);
      return;
    }
    const content = readContent(message.content);
    content.hasMedia ||= asArray(message.images).length > 0;
    if (message.role === "tool" || message.role === "function") {
      const tool = asString(message.tool_name) ?? asString(message.name);
      // The API has no error flag, but frameworks' messages do.
      const flagged = message.is_error === true || undefined;
      conversation.addResult(asString(message.tool_call_id), { tool, flagged, path: ["messages", index], ...content });
    } else {
      conversation.addPrompt(message.role === "system" || message.role === "developer" ? "system" : "user", content);
    }
  });
  return conversation.turns;
}

export function readTools(body: JsonObject): Tool[] {
  const tools = [...asArray(body.tools), ...asArray(body.functions).map((definition) => ({ function: definition }))];
  if (body.web_search_options) tools.push({ type: "web_search" });
  return tools.map((value) => {
    const tool = asObject(value);
    const { name, description, parameters } = asObject(tool.function ?? tool.custom);
    if (typeof name !== "string") return { name: asString(tool.type) ?? "", builtIn: true };
    return { name, description: asString(description), parameters };
  });
}

/** The Responses API words its choices the same way. */
export function readToolChoice(choice: unknown): ModelRequest["toolChoice"] {
  if (choice === "none") return "none";
  if (!isObject(choice)) return choice === "required" || choice === "any" ? "required" : "auto";
  if (choice.type === "allowed_tools") return readToolChoice(asObject(choice.allowed_tools).mode ?? choice.mode);
  if (choice.type === "auto" || choice.type === "none") return choice.type;
  return choice.type || choice.name || choice.function ? "required" : "auto";
}
