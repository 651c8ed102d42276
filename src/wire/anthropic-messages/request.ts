import {
  asArray,
  asNumber,
  asObject,
  asString,
  blankReply,
  type JsonObject,
  type ModelRequest,
  type Tool,
} from "../../core/index.ts";
import { Conversation, readContent } from "../content.ts";
import type { ProviderState } from "../dialect.ts";
import { readBlock } from "./reply.ts";

export function readRequest(body: JsonObject): ModelRequest | undefined {
  if (!Array.isArray(body.messages)) return undefined;
  const conversation = new Conversation();
  if (body.system) conversation.addPrompt("system", readContent(body.system));
  for (const [index, message] of body.messages.entries()) readMessage(asObject(message), index, conversation);

  const choice = asObject(body.tool_choice).type;
  const servers = asArray(body.mcp_servers).map(() => ({ name: "mcp", builtIn: true }));
  const thread = asObject(body.thread);
  const after = asString(thread.previous_message_id);
  return {
    model: asString(body.model),
    turns: conversation.turns,
    tools: [...asArray(body.tools).map(readTool), ...servers, ...body.messages.flatMap(addedTools)],
    toolChoice: choice === "any" || choice === "tool" ? "required" : choice === "none" ? "none" : "auto",
    stream: body.stream === true,
    maxTokens: asNumber(body.max_tokens),
    hiddenHistory: thread.type === "continue" || undefined,
    stored: thread.type ? { after, isKept: true, isThread: true, skip: 0 } : undefined,
    mayShorten: Boolean(body.context_management),
    wantsJson: Boolean(body.output_format ?? asObject(body.output_config).format),
    answerFormat: body.output_format ?? asObject(body.output_config).format,
  };
}

export function readState(body: JsonObject): ProviderState {
  const continues = asString(asObject(body.thread).previous_message_id);
  const container = asString(body.container) ?? asObject(body.container).id;
  const isThinking = (block: unknown): boolean => asString(asObject(block).type)?.endsWith("thinking") === true;
  return {
    acts: asArray(body.mcp_servers).length > 0 || Boolean(container ?? continues ?? asObject(body.resumption).token),
    continues,
    binds: Boolean(body.thread ?? body.resumption) || (asObject(body.thinking).type ?? "disabled") !== "disabled",
    isBound: asArray(body.messages).some((message) => asArray(asObject(message).content).some(isThinking)),
  };
}

function readMessage(message: JsonObject, index: number, conversation: Conversation): void {
  const blocks = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
  if (message.role === "assistant") {
    const said = blankReply();
    for (const block of asArray(blocks)) readBlock(asObject(block), said);
    conversation.addAssistant(said);
    return;
  }
  const others = asArray(blocks).filter((value, position) => {
    const block = asObject(value);
    if (block.type !== "tool_result") return true;
    conversation.addResult(asString(block.tool_use_id), {
      flagged: block.is_error === true || block.status === "failed",
      path: ["messages", index, "content", position],
      ...readContent(block.content),
    });
    return false;
  });
  if (others.length === 0) return;
  // Text that rides along with results is a framework's reminder. It does not start a new request by the user.
  const isReminder = others.length < asArray(blocks).length;
  conversation.addPrompt(message.role === "system" || isReminder ? "system" : "user", readContent(others));
}

/** A message can add a tool in mid-conversation, which is then loaded on demand. */
function addedTools(message: unknown): Tool[] {
  return asArray(asObject(message).content).flatMap((block) => {
    const { definition } = asObject(asObject(block).tool);
    return definition ? { ...readTool(definition), builtIn: true } : [];
  });
}

function readTool(value: unknown): Tool {
  const tool = asObject(value);
  return {
    name: asString(tool.name) ?? asString(tool.type) ?? "",
    description: asString(tool.description),
    parameters: tool.input_schema,
    builtIn: !tool.input_schema || tool.defer_loading === true,
  };
}
