import type { JsonObject, ModelRequest, Reply, Tool, ToolCall, Turn } from "../../../core/index.ts";
import type { Api } from "../../../wire/index.ts";
import { OPTIONS, UNKNOWN_FIELDS } from "./extras.ts";

/** One request, and what the stand-in answers. */
export interface Check {
  id: string;
  request: Partial<ModelRequest>;
  reply: Partial<Reply>;
  /** Merged into the bodies, for what `src/wire` does not write. */
  requestFields?: Partial<Record<Api, JsonObject>>;
  replyFields?: JsonObject;
  /** An error status, or the way in which the stream breaks off. */
  fault?: number | "drop" | "end" | "error";
}

/** JavaScript cannot hold the integer, so bodies are written with a placeholder that is replaced in their text. */
export const BIG_INTEGER = "9007199254740993";
const BIG_PLACEHOLDER = 1_234_567_890_123;

export function withBigIntegers(json: string): string {
  return json.replaceAll(String(BIG_PLACEHOLDER), BIG_INTEGER);
}

const FIND_ORDER: Tool = {
  name: "find_order",
  description: "Finds an order by its number.",
  parameters: {
    type: "object",
    properties: {
      number: { type: "integer", description: "As on the invoice." },
      filter: {
        type: "object",
        properties: { states: { type: "array", items: { type: "string", enum: ["open", "sent"] } } },
        required: ["states"],
      },
    },
    required: ["number"],
    additionalProperties: false,
  },
};
const FIND_SHOP: Tool = {
  name: "find_shop",
  description: "Finds the shop in a town.",
  parameters: { type: "object", properties: { town: { type: "string" } }, required: ["town"] },
};

const TEXT = "The parcel left Malmö for 東京, and the shop is open.";

function callsFor(idPrefix: string, number = 7): [ToolCall, ToolCall] {
  return [
    { id: `${idPrefix}1`, name: FIND_ORDER.name, arguments: JSON.stringify({ number, filter: { states: ["open"] } }) },
    { id: `${idPrefix}2`, name: FIND_SHOP.name, arguments: JSON.stringify({ town: "Malmö" }) },
  ];
}

/** `mark` tells this check's requests from all others, and defeats a cache. */
export function openingTurns(mark: string): Turn[] {
  return [
    { role: "system", text: `Answer for the shop in Malmö. Reference ${mark}.` },
    { role: "user", text: `Where is my parcel for 東京? Reference ${mark}.` },
  ];
}

function history(calls: ToolCall[]): Turn[] {
  return [
    { role: "assistant", text: "I will look.", calls, serverActions: [] },
    ...calls.map((call): Turn => ({ role: "tool", tool: call.name, call, text: `${call.name} gave: ${TEXT}` })),
  ];
}

const tools = [FIND_ORDER, FIND_SHOP];
const calling = { text: "I will look.", calls: callsFor("call_new") };
const plain = { text: TEXT };
const capped = { text: TEXT, finish: "length" } as const;

export const GREETING: Check = { id: "greeting", request: { maxTokens: 16 }, reply: plain };

/** A proxy may stop using an upstream after errors, so those come last. `turns` follow the opening ones. */
export const CHECKS: Check[] = [
  { id: "tools", request: { tools }, reply: calling },
  { id: "tools-streamed", request: { tools, stream: true }, reply: calling },
  { id: "tools-required", request: { tools, toolChoice: "required" }, reply: calling },
  { id: "tool-results", request: { tools, turns: history(callsFor("call_old")) }, reply: plain },
  { id: "tool-results-streamed", request: { tools, turns: history(callsFor("call_old")), stream: true }, reply: plain },
  { id: "capped", request: {}, reply: capped },
  { id: "capped-streamed", request: { stream: true }, reply: capped },
  { id: "options", request: {}, requestFields: OPTIONS, reply: { text: '{"town":"Malmö"}' } },
  {
    id: "unknown-fields",
    request: { tools },
    requestFields: UNKNOWN_FIELDS,
    reply: plain,
    replyFields: { echo_field: { nested: [1] } },
  },
  {
    id: "big-integers",
    request: { tools, turns: history(callsFor("call_old", BIG_PLACEHOLDER)) },
    reply: { calls: callsFor("call_new", BIG_PLACEHOLDER) },
  },
  { id: "stream-dropped", request: { stream: true }, reply: plain, fault: "drop" },
  { id: "stream-ended-early", request: { stream: true }, reply: plain, fault: "end" },
  { id: "stream-error", request: { stream: true }, reply: plain, fault: "error" },
  { id: "status-400", request: {}, reply: {}, fault: 400 },
  { id: "status-400-streamed", request: { stream: true }, reply: {}, fault: 400 },
  { id: "status-503", request: {}, reply: {}, fault: 503 },
  { id: "status-429", request: {}, reply: {}, fault: 429 },
];
