import {
  asArray,
  asNumber,
  asObject,
  asString,
  blankReply,
  isObject,
  type JsonObject,
  type JsonPath,
  type ModelRequest,
  type Tool,
} from "../../core/index.ts";
import { Conversation, readContent, textOf } from "../content.ts";
import type { ProviderState } from "../dialect.ts";
import { field, keyOf, listOf } from "./fields.ts";
import { readParts } from "./reply.ts";

export function readRequest(body: JsonObject, path: string): ModelRequest | undefined {
  if (!Array.isArray(body.contents) && !isObject(body.contents)) return undefined;
  const conversation = new Conversation();
  const instruction = field(body, "systemInstruction");
  if (instruction) {
    conversation.addPrompt("system", readContent(asString(instruction) ?? listOf(asObject(instruction).parts)));
  }
  for (const [index, content] of listOf(body.contents).entries()) {
    readTurn(asObject(content), Array.isArray(body.contents) ? ["contents", index] : ["contents"], conversation);
  }

  const config = asObject(field(body, "generationConfig"));
  const mode = textOf(asObject(field(asObject(field(body, "toolConfig")), "functionCallingConfig")).mode).toUpperCase();
  return {
    model: /\/models\/([^:?]{1,256}):/.exec(path)?.[1],
    turns: conversation.turns,
    tools: listOf(body.tools).flatMap(readTools),
    toolChoice: mode === "ANY" ? "required" : mode === "NONE" ? "none" : "auto",
    stream: path.includes(":streamGenerateContent"),
    maxTokens: asNumber(field(config, "maxOutputTokens")),
    hiddenHistory: Boolean(field(body, "cachedContent")),
    resumes: Boolean(field(body, "continuationToken") ?? field(config, "continuationToken")) || undefined,
    wantsJson: field(config, "responseMimeType") === "application/json",
    answerFormat: field(config, "responseJsonSchema") ?? field(config, "responseSchema"),
  };
}

export function readState({ tools }: JsonObject): ProviderState {
  return { acts: listOf(tools).some((group) => listOf(field(asObject(group), "mcpServers")).length > 0) };
}

function readTurn(content: JsonObject, path: JsonPath, conversation: Conversation): void {
  const parts = listOf(content.parts);
  if (content.role === "model") {
    const said = blankReply();
    readParts(parts, said);
    conversation.addAssistant(said);
    return;
  }
  const others = parts.filter((value, position) => {
    const key = keyOf(asObject(value), "functionResponse");
    const result = asObject(value)[key];
    if (!isObject(result)) return true;
    conversation.addResult(asString(result.id), {
      tool: asString(result.name),
      text: resultText(result.response),
      flagged: Boolean(asObject(result.response).error),
      hasMedia: asArray(result.parts).length > 0,
      path: [...path, "parts", ...(Array.isArray(content.parts) ? [position] : []), key],
    });
    return false;
  });
  // What rides along with results does not start a new request by the user.
  if (others.length > 0) conversation.addPrompt(others.length < parts.length ? "system" : "user", readContent(others));
}

/** A response must be an object, so SDKs wrap plain text under a single key of their choice. */
function resultText(response: unknown): string {
  const [only, ...rest] = Object.values(asObject(response));
  return typeof only === "string" && rest.length === 0 ? only : textOf(response);
}

function readTools(value: unknown): Tool[] {
  const group = asObject(value);
  const key = keyOf(group, "functionDeclarations");
  const declared = asArray(group[key]).map((each) => {
    const declaration = asObject(each);
    return {
      name: textOf(declaration.name),
      description: asString(declaration.description),
      parameters: field(declaration, "parametersJsonSchema") ?? declaration.parameters,
    };
  });
  const builtIn = Object.keys(group).filter((name) => name !== key && group[name] !== null);
  return [...declared, ...builtIn.map((name) => ({ name, builtIn: true }))];
}
