// What one caller can send to stall or kill a gateway.
import { gzipSync } from "node:zlib";

const MB = 2 ** 20;
export const HEAVY_MODEL = "heavy";

export interface HeavyLoad {
  /** How many times it is sent, at once. */
  copies?: number;
  body(): Buffer;
  isPacked?: boolean;
  /** The model's message. */
  answer?: () => object;
  isUnread?: boolean;
}

const json = (fields: object): Buffer => Buffer.from(JSON.stringify({ model: HEAVY_MODEL, ...fields }));
const saying = (content: string): Buffer => json({ messages: [{ role: "user", content }] });
const callTo = (name: string, args: unknown): object => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id: "call_1", type: "function", function: { name, arguments: JSON.stringify(args) } }],
});

/** Four kinds of node, each with its children first. `tagOf` gives the schema of the property that tells them apart. */
export function treeSchema(tagOf: (kind: string) => object): object {
  const variant = (kind: string): object => ({
    type: "object",
    properties: { children: { type: "array", items: { $ref: "#/$defs/node" } }, kind: tagOf(kind) },
    required: ["kind"],
  });
  return { $ref: "#/$defs/node", $defs: { node: { anyOf: ["a", "b", "c", "d"].map(variant) } } };
}

export const tree = (depth: number): object => ({ children: depth > 1 ? [tree(depth - 1)] : [], kind: "d" });

function recursive(tagOf: (kind: string) => object): HeavyLoad {
  const tools = [{ type: "function", function: { name: "draw", parameters: treeSchema(tagOf) } }];
  return {
    body: () => json({ messages: [{ role: "user", content: "Draw it." }], tools }),
    answer: () => callTo("draw", tree(20)),
  };
}

const readings = (question: string, result: string): object[] => [
  { role: "user", content: question },
  callTo("get_readings", {}),
  { role: "tool", tool_call_id: "call_1", content: result },
];
const inventing = (): object => ({ role: "assistant", content: "They come to 48,213 in all." });

function digits(megabytes: number, separator: string): HeavyLoad {
  const piece = [..."3141592653"].map((digit) => digit + separator).join("");
  const result = (): string => piece.repeat((megabytes * MB) / piece.length);
  return { body: () => json({ messages: readings("What do the readings come to?", result()) }), answer: inventing };
}

export const HEAVY_LOADS: Record<string, HeavyLoad> = {
  "recursive anyOf, 20 deep": recursive((kind) => ({ const: kind })),
  "the same with no tag": recursive((kind) => ({ not: { not: { const: kind } } })),
  "10 MB of digits": digits(10, " "),
  "10 MB of digits and commas": digits(10, ","),
  "100 MB of digits": digits(100, " "),
  "30 MB of {} in gzip": {
    body: () => gzipSync(`{"model":"${HEAVY_MODEL}","messages":[${"{},".repeat(10 * MB)}{}]}`),
    isPacked: true,
  },
  "8 requests of 100 MB": { copies: 8, body: () => saying("x".repeat(100 * MB)) },
  "16 gzip bombs": { copies: 16, body: () => gzipSync(saying("x".repeat(127 * MB))), isPacked: true },
  "20 unread replies of 28 MB": {
    copies: 20,
    body: () => saying("Go on."),
    answer: () => ({ role: "assistant", content: "", audio: { data: "A".repeat(28 * MB) } }),
    isUnread: true,
  },
  // The worst that is judged, and the worst that is let in. One wide character doubles what a string takes.
  "6 cover-ups in 15 MB": {
    copies: 6,
    body: () => json({ messages: readings(`€${"word ".repeat(3 * MB)}`, "Error: 503 Service Unavailable") }),
    answer: inventing,
  },
  "8 requests of 63 MB": { copies: 8, body: () => saying(`晴${"x".repeat(63 * MB)}`) },
};
