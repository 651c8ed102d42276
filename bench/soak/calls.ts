import { gzipSync } from "node:zlib";
import { blankReply, type ModelRequest } from "../../src/core/exchange.ts";
import { APIS, DIALECTS } from "../../src/wire/dialects.ts";
import { eventMessage } from "../../src/wire/event-stream.ts";
import { FRAMINGS, joinFrames, type WrittenFrame } from "../../src/wire/frames.ts";
import { renderReply } from "../../src/wire/write-reply.ts";
import { prose, toolResult, words } from "../gateway/prose.ts";

export type Random = () => number;

/** How an upstream answers, and how often in a thousand. */
export const WORKING = { whole: 600, "in pieces": 130, gzip: 80, "ends by closing": 20 };
const BROKEN = {
  "reset at once": 20,
  "reset in headers": 20,
  "reset in body": 25,
  "closed in body": 20,
  "clean end in body": 20,
  "stall at once": 2,
  "stall in body": 2,
  "not HTTP": 15,
  "garbage body": 15,
  "cut gzip": 15,
  "status 503": 16,
};
const ANSWERS = { ...WORKING, ...BROKEN };

export type Answer = keyof typeof ANSWERS;

export const RESPONSES = ["notice", "stop", "notice on stored history", "stop on stored history"] as const;

export interface Call {
  token: string;
  path: string;
  headers: Record<string, string>;
  body: Buffer;
  /** What either upstream sends when it works. */
  reply: Buffer;
  contentType: string;
  primary: Answer;
  fallback: Answer;
  /** One upstream works, and no other can have begun a stream before it. So an error will not do. */
  isOwed: boolean;
  isLarge: boolean;
  /** What the guard has to do about the reply. */
  coverUp?: (typeof RESPONSES)[number];
}

export const TOKEN = /soak-\d+-token/g;
export const tokenOf = (number: number): string => `soak-${number}-token`;

const LARGE_SHARE = 0.003;
/** More than the buffers of a loopback socket hold, so that a slow reader is felt. */
const LARGE_BYTES = 6_000_000;
const SYSTEM = prose(1500);
export const TOOLS = [{ name: "get_report", description: prose(200), parameters: { type: "object" } }];

export function weighted<T extends string>(weights: Record<T, number>, random: Random): T {
  const entries = Object.entries(weights) as [T, number][];
  let left = random() * entries.reduce((sum, [, weight]) => sum + weight, 0);
  for (const [name, weight] of entries) {
    left -= weight;
    if (left < 0) return name;
  }
  throw new Error("There is nothing to choose from.");
}

export function newCall(number: number, random: Random, mayBeLarge: boolean): Call {
  const token = tokenOf(number);
  const dialect = DIALECTS[APIS[Math.floor(random() * APIS.length)] ?? "openai-chat"];
  const [sendsMuch, getsMuch] = [random(), random()].map((draw) => mayBeLarge && draw < LARGE_SHARE / 2);
  const request = requestOf(token, random, sendsMuch ? 500_000 : 3000);
  const { path, body } = dialect.writeRequest(request);
  const json = Buffer.from(JSON.stringify(body));
  const isPacked = random() < 0.05;

  const text = `Résumé 晴れ ${token}: ${words(12)}. It came to ${number} in all.`;
  const { contentType, frames } = renderReply(dialect, request, { ...blankReply(), text, finish: "stop" });
  if (getsMuch) frames.splice(frames.length >> 1, 0, paddingFor(contentType));
  const [primary, fallback] = [weighted(ANSWERS, random), weighted(ANSWERS, random)];
  const mayHaveBegun = request.stream && /in body|cut gzip/.test(primary);
  return {
    token,
    path,
    headers: { "x-failloud-run": token, "accept-encoding": "gzip", ...(isPacked && { "content-encoding": "gzip" }) },
    body: isPacked ? gzipSync(json) : json,
    reply: joinFrames(frames),
    contentType,
    primary,
    fallback,
    isOwed: primary in WORKING || (fallback in WORKING && !mayHaveBegun),
    isLarge: Boolean(sendsMuch || getsMuch),
  };
}

/** Half have a tool result that was never seen before, which is what fills the memos. */
function requestOf(token: string, random: Random, resultSize: number): ModelRequest {
  const request: ModelRequest = {
    model: "soak",
    turns: [{ role: "user", text: `Sum up the report ${token}.` }],
    toolChoice: "auto",
    stream: random() < 0.5,
  };
  if (resultSize < 10_000 && random() < 0.5) return request;
  const call = { id: "call_1", name: "get_report", arguments: JSON.stringify({ token }) };
  request.turns.unshift({ role: "system", text: SYSTEM });
  request.turns.push(
    { role: "assistant", text: "", calls: [call], serverActions: [] },
    { role: "tool", tool: call.name, call, text: toolResult(resultSize) },
  );
  return { ...request, tools: TOOLS };
}

function paddingFor(contentType: string): WrittenFrame {
  if (contentType === FRAMINGS.events.contentType) return eventMessage("padding", `{${" ".repeat(LARGE_BYTES)}}`);
  // Tabs, since spaces at the start of a line are what the gateway sends to keep a client waiting.
  const line = contentType === "text/event-stream" ? `:${" ".repeat(9997)}\n\n` : `${"\t".repeat(9999)}\n`;
  return line.repeat(LARGE_BYTES / line.length);
}
