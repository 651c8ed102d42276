import {
  asArray,
  asNumber,
  asObject,
  asString,
  blankReply,
  type JsonObject,
  type ModelRequest,
  parseJson,
  type Tool,
} from "../../core/index.ts";
import { readPath } from "../bedrock.ts";
import { type Content, Conversation, readContent, textOf } from "../content.ts";
import type { ProviderState } from "../dialect.ts";
import { valueAt } from "../splice.ts";
import { readBlock } from "./reply.ts";

const SCHEMA_PATH = ["outputConfig", "textFormat", "structure", "jsonSchema", "schema"];

export function readRequest(body: JsonObject, path: string): ModelRequest | undefined {
  if (!Array.isArray(body.messages)) return undefined;
  const conversation = new Conversation();
  if (blocksOf(body.system).length > 0) conversation.addPrompt("system", contentOf(body.system));
  for (const [index, message] of body.messages.entries()) readMessage(asObject(message), index, conversation);

  const { tools, toolChoice } = asObject(body.toolConfig);
  const { any, tool } = asObject(toolChoice);
  const { model, stream } = readPath(path);
  return {
    // A log of the SDK's arguments names it in the body.
    model: model ?? asString(body.modelId),
    turns: conversation.turns,
    tools: blocksOf(tools).map(readTool),
    toolChoice: any || tool ? "required" : "auto",
    stream,
    maxTokens: asNumber(asObject(body.inferenceConfig).maxTokens),
    hiddenHistory: model?.includes(":prompt/") || undefined,
    mayShorten: Boolean(asObject(body.additionalModelRequestFields).context_management),
    wantsJson: Boolean(asObject(body.outputConfig).textFormat),
    answerFormat: parseJson(textOf(valueAt(body, SCHEMA_PATH))),
  };
}

export function readState(body: JsonObject): ProviderState {
  const { thinking, reasoning_config } = asObject(body.additionalModelRequestFields);
  const isSigned = ({ reasoningContent }: JsonObject): boolean => {
    const { reasoningText, redactedContent } = asObject(reasoningContent);
    return Boolean(asObject(reasoningText).signature ?? redactedContent);
  };
  return {
    binds: (asObject(thinking ?? reasoning_config).type ?? "disabled") !== "disabled",
    isBound: asArray(body.messages).some((message) => blocksOf(asObject(message).content).some(isSigned)),
  };
}

function readMessage({ role, content }: JsonObject, index: number, conversation: Conversation): void {
  if (role === "assistant") {
    const said = blankReply();
    for (const block of blocksOf(content)) readBlock(block, said);
    conversation.addAssistant(said);
    return;
  }
  for (const [position, block] of asArray(content).entries()) {
    const { toolResult } = asObject(block);
    if (!toolResult) continue;
    const result = asObject(toolResult);
    conversation.addResult(asString(result.toolUseId), {
      flagged: result.status === "error",
      path: ["messages", index, "content", position, "toolResult"],
      ...contentOf(result.content),
    });
  }
  const blocks = blocksOf(content);
  const others = blocks.filter(({ toolResult }) => !toolResult);
  // Text that rides along with results is a framework's reminder. It does not start a new request by the user.
  const isReminder = others.length < blocks.length;
  if (others.length > 0) conversation.addPrompt(role === "system" || isReminder ? "system" : "user", contentOf(others));
}

/** A cache point may stand in any list, and holds nothing. */
function blocksOf(list: unknown): JsonObject[] {
  return asArray(list)
    .map(asObject)
    .filter(({ cachePoint }) => !cachePoint);
}

function contentOf(list: unknown): Content {
  return readContent(
    blocksOf(list).flatMap((block) => {
      if ("json" in block) return block.json === null ? "null" : textOf(block.json);
      return block.searchResult
        ? asArray(asObject(block.searchResult).content)
        : (asObject(block.guardContent).text ?? block);
    }),
  );
}

function readTool({ toolSpec, systemTool }: JsonObject): Tool {
  const { name, description, inputSchema } = asObject(toolSpec ?? systemTool);
  return {
    name: textOf(name),
    description: asString(description),
    parameters: asObject(inputSchema).json,
    builtIn: !toolSpec,
  };
}
