import { asArray, asObject, asString, matchesOf, parseJson, type Tool, type ToolCall } from "../../core/index.ts";
import { argumentsOf } from "../content.ts";
import { callOf, type Found, isExample, leadingObject, parseLiteral, type TextProtocol, trimmed } from "./protocol.ts";

// JSON in <tool_call> and <tool_response> tags, as Hermes and Qwen are prompted when no server parses their calls.

const CALL = "<tool_call>";
const RESPONSE = /<tool_response>([\s\S]*?)(?:<\/tool_response>|$)/g;

export const hermes: TextProtocol = {
  isTaught: (prompt) => prompt.includes(CALL) && prompt.includes("</tool_call>"),

  toolsIn(prompt) {
    const [list = ""] = prompt.slice(prompt.lastIndexOf("<tools>") + "<tools>".length).split("</tools>", 1);
    const whole = parseLiteral(list.trim());
    const entries = Array.isArray(whole) ? asArray(whole) : whole ? [whole] : list.split("\n").map(parseLiteral);
    return (prompt.includes("<tools>") ? entries : []).flatMap((entry): Tool[] => {
      const { name, description, parameters } = asObject(asObject(entry).function ?? entry);
      return typeof name === "string" ? [{ name, description: asString(description), parameters }] : [];
    });
  },

  read(text) {
    const [beside = "", ...blocks] = text.split(CALL);
    if (blocks.length === 0 || isExample(text, beside.length)) return undefined;
    const calls = blocks.flatMap((block): ToolCall[] => {
      const { name, arguments: given, parameters } = leadingObject(block.trimStart()) ?? {};
      const args = typeof given === "string" ? parseJson(given) : (given ?? parameters);
      return typeof name === "string" ? [callOf(name, asObject(args))] : [];
    });
    return calls.length > 0 ? { text: beside.trim(), calls } : undefined;
  },

  resultsIn(text, { calls }) {
    const found = [...matchesOf(text, RESPONSE)].flatMap(({ 1: inner = "", index }, at): Found[] => {
      const call = calls[at];
      const start = index + "<tool_response>".length;
      return call ? [{ call, ...trimmed(text, start, start + inner.length) }] : [];
    });
    return found.length > 0 ? found : undefined;
  },

  write: ({ text, calls }) =>
    calls
      .map((call) => `${CALL}\n${JSON.stringify({ name: call.name, arguments: argumentsOf(call) })}\n</tool_call>`)
      .join("\n") || text,
};
