import { asArray, asObject, asString, isBlank, isObject } from "../../core/index.ts";

export interface McpContent {
  text: string;
  hasMedia: boolean;
  flagged: boolean;
  /** What a schema describes: the structured content, or else the text. */
  payload: unknown;
}

const RESULT_KEYS = ["content", "structuredContent", "isError", "resultType", "_meta"];

/** A record of one's own may well have a `content` too. */
export function isMcpResult(value: unknown): boolean {
  if (!isObject(value) || !Array.isArray(value.content)) return false;
  const hasBlocks = value.content.every((block) => typeof asObject(block).type === "string");
  return hasBlocks && Object.keys(value).every((key) => RESULT_KEYS.includes(key));
}

export function readMcpResult(result: unknown): McpContent {
  const { content, structuredContent, isError } = asObject(result);
  // The Python SDK sends one block for each item of a list, and so none for an empty list.
  const data = structuredContent ?? (Array.isArray(content) && content.length === 0 ? content : undefined);
  const blocks = asArray(content).map(asObject);
  const texts = blocks.flatMap((block) => asString(block.text ?? asObject(block.resource).text) ?? []);
  const text = texts.join("\n");
  return {
    text: isBlank(text) && data !== undefined ? JSON.stringify(data) : text,
    hasMedia: texts.length < blocks.length,
    flagged: isError === true,
    payload: data ?? text,
  };
}
