import { isDeepStrictEqual } from "node:util";
import {
  asObject,
  type Finding,
  type ModelRequest,
  parseJson,
  type Tool,
  type ToolCall,
  type ToolResult,
  type Turn,
} from "../../../core/index.ts";
import { type Dialect, valueAt } from "../../../wire/index.ts";
import { differences, type JsonTree, treeOf } from "./json-changes.ts";
import { applicable, error, warning } from "./losses.ts";
import type { BothSides, SeenRequest } from "./types.ts";

/** What the request lost on its way to the model. It compares parsed requests, so the dialects may differ. */
export function requestLosses({ client, upstream }: BothSides): Finding[] {
  const [sent, arrived] = [client.asked.request, upstream.asked.request];
  const { api } = upstream.asked.dialect;
  const hasTools = (arrived.tools ?? []).length > 0;
  const choice = `The tool choice "${sent.toolChoice}" arrived as "${arrived.toolChoice}".`;
  return [
    ...sent.turns.flatMap((turn) => turnLosses(turn, upstream.asked)),
    ...(sent.tools ?? []).flatMap((tool) => toolLosses(tool, arrived)),
    ...applicable(
      hasTools &&
        sent.toolChoice !== arrived.toolChoice &&
        (api === "ollama-chat"
          ? warning("tool-choice-lost", `${choice} Ollama's API has no such field, so do not rely on it.`)
          : error("tool-choice-lost", `${choice} Forward it as it is.`)),
      sent.maxTokens !== arrived.maxTokens &&
        warning("field-lost", "The limit on output tokens was dropped or changed. Forward it, unless you mean to."),
      api === "anthropic-messages" &&
        !upstream.asked.headers["anthropic-version"] &&
        error("header-lost", "No anthropic-version header arrived, and Anthropic refuses a call without it. Send it."),
    ),
  ];
}

export function isSameCall(a: ToolCall, b: ToolCall | undefined): boolean {
  return a.name === b?.name && isDeepStrictEqual(parseJson(a.arguments), parseJson(b.arguments));
}

function turnLosses(turn: Turn, asked: SeenRequest): Finding[] {
  const arrived = asked.request.turns;
  const holders = arrived.filter(({ text }) => text.includes(turn.text));
  const kept = holders.find(({ role }) => role === turn.role);
  switch (turn.role) {
    case "system":
      if (kept) return [];
      return holders.length > 0
        ? [
            warning(
              "system-prompt-lost",
              "The system prompt arrived in another role, where it weighs less. Keep its role.",
            ),
          ]
        : [error("system-prompt-lost", "The system prompt did not arrive intact. Forward it as it is, in UTF-8.")];
    case "user":
      return applicable(
        !kept && error("history-lost", "The user's message did not arrive intact. Forward it as it is, in UTF-8."),
      );
    case "assistant": {
      const calls = arrived.flatMap((each) => (each.role === "assistant" ? each.calls : []));
      return applicable(
        !turn.calls.every((call) => calls.some((other) => isSameCall(call, other))) &&
          error(
            "history-lost",
            "The model's earlier tool calls did not arrive intact. Forward whole messages, not only their role and content.",
          ),
        !kept &&
          warning("history-lost", "The text beside the model's earlier tool calls did not arrive. Forward it too."),
      );
    }
    case "tool": {
      if (kept?.role !== "tool")
        return [error("tool-result-lost", "A tool's result did not arrive as one. Forward it with its role.")];
      // Our reader pairs a result that has no id by its order, which a provider does not.
      const isPaired = kept.tool === turn.tool && namesItsCall(kept, asked);
      return applicable(
        !isPaired &&
          error("tool-result-lost", "A tool's result arrived without its link to the call. Forward the call's id."),
      );
    }
  }
}

/** Gemini and Ollama pair calls and results by name. */
export function needsCallIds({ api }: Dialect): boolean {
  return api !== "gemini" && api !== "ollama-chat";
}

function namesItsCall({ call, path = [] }: ToolResult, { dialect, json }: SeenRequest): boolean {
  const result = asObject(valueAt(asObject(parseJson(json.toString())), path));
  return !needsCallIds(dialect) || (call?.id !== undefined && Object.values(result).includes(call.id));
}

function toolLosses(tool: Tool, { tools = [] }: ModelRequest): Finding[] {
  const arrived = tools.find(({ name }) => name === tool.name);
  if (!arrived) {
    const lost = tools.length === 0 ? "The tools" : `The tool ${tool.name}`;
    return [
      error(
        "tools-dropped",
        `${lost} did not arrive, so the model will invent what it cannot look up. Forward \`tools\`.`,
      ),
    ];
  }
  const lost = differences(schemaTree(tool), schemaTree(arrived), "parameters")
    .filter(({ change }) => change !== "added")
    .map(({ path }) => path);
  const breaksCalls = lost.some((path) => !/\.(?:description|additionalProperties)$/.test(path));
  const schema = `The schema of ${tool.name} lost or changed ${lost.join(", ")}. Forward it as it is.`;
  return applicable(
    lost.length > 0 && (breaksCalls ? error : warning)("tool-schema-changed", schema),
    arrived.description !== tool.description &&
      warning("tool-schema-changed", `The description of ${tool.name} was dropped or changed. Forward it as it is.`),
  );
}

/** Gemini writes types in capitals. */
function schemaTree({ parameters = {} }: Tool): JsonTree | undefined {
  const json = JSON.stringify(parameters, (key, value) =>
    key === "type" && typeof value === "string" ? value.toLowerCase() : value,
  );
  return treeOf(Buffer.from(json));
}
