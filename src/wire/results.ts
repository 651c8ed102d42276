import type { JsonObject, ToolResult } from "../core/index.ts";
import type { Dialect } from "./dialects.ts";
import type { Edit } from "./splice.ts";

// A result is a part of the body of its own, or a span of a message. One with no place in the body gets no edit.

export function labelResult(dialect: Dialect, body: JsonObject, result: ToolResult, label: string): Edit[] {
  const { path, span } = result;
  if (!path) return [];
  return span
    ? [{ op: "replace", path, span: [span[0], span[0]], value: `${label}\n\n` }]
    : dialect.labelResult(body, path, label);
}

export function replaceResult(dialect: Dialect, body: JsonObject, result: ToolResult, text: string): Edit[] {
  const { path, span } = result;
  if (!path) return [];
  return span ? [{ op: "replace", path, span, value: text }] : dialect.replaceResult(body, path, text);
}
