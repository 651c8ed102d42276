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
import { Conversation, readContent, textOf } from "../content.ts";
import type { ProviderState } from "../dialect.ts";
import { mayWrite, readToolChoice } from "../openai-chat/request.ts";
import { readHostedStep, readItem } from "./reply.ts";

export function readRequest(body: JsonObject): ModelRequest | undefined {
  const onServer = Boolean(body.previous_response_id ?? body.conversation ?? body.prompt);
  if (typeof body.input !== "string" && !Array.isArray(body.input) && !onServer) return undefined;
  const items = typeof body.input === "string" ? [{ role: "user", content: body.input }] : asArray(body.input);
  const conversation = new Conversation();
  if (body.instructions) conversation.addPrompt("system", readContent(body.instructions));
  const stored = {
    after: asString(body.previous_response_id),
    conversation: asString(body.conversation) ?? asString(asObject(body.conversation).id),
    items: [] as { id: string; at: number }[],
    isPartial: Boolean(body.prompt) || items.some((item) => asObject(item).type === "compaction"),
    isKept: body.store !== false || Boolean(body.conversation),
    skip: conversation.turns.length,
  };
  for (const [index, item] of items.entries()) {
    const id = referenceIn(asObject(item));
    if (id === undefined) readInput(asObject(item), index, conversation);
    // The model's reasoning is no evidence.
    else if (!id.startsWith("rs_")) stored.items.push({ id, at: conversation.turns.length });
  }

  // Tools that input items add are loaded on demand, like deferred ones.
  const added = items.flatMap((item) => readTools(asObject(item).tools)).map((tool) => ({ ...tool, builtIn: true }));
  const hiddenHistory = onServer || stored.isPartial || stored.items.length > 0;
  return {
    model: asString(body.model),
    turns: conversation.turns,
    tools: [...readTools(body.tools), ...added],
    toolChoice: readToolChoice(body.tool_choice),
    stream: body.stream === true,
    maxTokens: asNumber(body.max_output_tokens),
    hiddenHistory,
    stored: hiddenHistory || stored.isKept ? stored : undefined,
    mayShorten: body.truncation === "auto" || Boolean(body.context_management),
    wantsJson: asString(asObject(asObject(body.text).format).type)?.startsWith("json"),
    answerFormat: asObject(body.text).format,
  };
}

export function readState(body: JsonObject): ProviderState {
  const items = asArray(body.input).map(asObject);
  const tools = [body, ...items].flatMap((each) => asArray(each.tools));
  return {
    // A stored prompt may bring tools of any kind.
    acts: Boolean(body.conversation ?? body.prompt) || tools.some(mayWrite),
    continues: asString(body.previous_response_id ?? items.map(referenceIn).findLast(Boolean)),
    isDeferred: body.background === true,
  };
}

/** A reference may leave out its type. */
function referenceIn({ type, role, id }: JsonObject): string | undefined {
  return type === "item_reference" || !(type ?? role) ? asString(id) : undefined;
}

function readInput(item: JsonObject, index: number, conversation: Conversation): void {
  const type = asString(item.type) ?? "message";
  if (type === "function_call_output" || type === "custom_tool_call_output") {
    conversation.addResult(asString(item.call_id), { path: ["input", index], ...readContent(item.output) });
  } else if (type.endsWith("_call_output")) {
    // A built-in tool's output has a fixed shape with no room for a label, so it gets no path.
    const hasMedia = type === "computer_call_output";
    const text = hasMedia ? "" : textOf(item.output ?? item.status);
    conversation.addResult(asString(item.call_id ?? item.id), { text, hasMedia });
  } else if (type === "message" && item.role !== "assistant") {
    conversation.addPrompt(item.role === "user" ? "user" : "system", readContent(item.content));
  } else if (type === "message" || type.endsWith("_call")) {
    const said = blankReply();
    readItem({ ...item, type }, said);
    readHostedStep(item, said);
    conversation.addAssistant(said);
  }
}

function readTools(tools: unknown): Tool[] {
  return asArray(tools).flatMap((value): Tool[] => {
    const tool = asObject(value);
    if (tool.type === "namespace") return readTools(tool.tools);
    if (typeof tool.name !== "string") return [{ name: textOf(tool.type), builtIn: true }];
    const builtIn = tool.defer_loading === true;
    return [{ name: tool.name, description: asString(tool.description), parameters: tool.parameters, builtIn }];
  });
}
