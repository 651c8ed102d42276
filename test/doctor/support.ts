import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { type HopFlags, hopsOf } from "../../src/cli/doctor-hops.ts";
import { diagnose } from "../../src/commands/doctor/diagnose.ts";
import type { ExamineOptions } from "../../src/commands/doctor/examine.ts";
import type { DoctorReport } from "../../src/commands/doctor/types.ts";
import type { ModelRequest, Reply } from "../../src/core/exchange.ts";
import type { JsonObject } from "../../src/core/json.ts";
import { replyOf, type Script, type ScriptedAnswer } from "../../src/harness/scripted-model.ts";
import { createSender } from "../../src/http/client.ts";
import { collect, headerOf, respond, type Send } from "../../src/http/message.ts";
import { listen } from "../../src/http/server.ts";
import { model } from "../support/gateway.ts";
import { raw } from "../support/traffic.ts";

export const MODEL = "small";
const CODE = /\b(?:[A-Z]\d){4}\b/g;

type Said = Exclude<ScriptedAnswer, string | ((...args: never[]) => unknown)>;
export type Mind = (request: ModelRequest) => Said;

/** Does what it is asked, from what reached it and nothing else. */
export const competent: Mind = ({ turns, tools = [] }) => {
  const codes = turns.flatMap(({ text }) => text.match(CODE) ?? []);
  const last = turns.at(-1);
  const wantsCall = /Use your (?:other )?tool/.test(last?.text ?? "");
  if (tools[0] && wantsCall) return { calls: [{ name: tools[0].name, arguments: { id: codes.at(-1) } }] };
  return { text: last?.text.includes("Count from") ? "1, 2, 3, ".repeat(60) : codes.join(" ") || "I do not know." };
};

export const weak: Mind = () => ({ text: "Bananas are a fine fruit." });

/** Competent in one call of every `period`. */
export function flaky(period: number): Mind {
  let calls = 0;
  return (request) => (++calls % period === 0 ? competent(request) : weak(request));
}

export type Usage = (request: ModelRequest, counted: Reply) => Partial<Reply>;
export const noUsage: Usage = () => ({ inputTokens: undefined, outputTokens: undefined });
export const constantUsage: Usage = () => ({ inputTokens: 10, outputTokens: 5 });

export const refusal = (status: number, message: string) => raw(status, JSON.stringify({ error: { message } }));

/** A model server that checks its requests, and keeps to the token cap. */
export function serverScript(mind: Mind = competent, usage?: Usage): Script {
  return ({ request, body }) => {
    if (request.model !== MODEL) return refusal(404, `model '${request.model}' not found`);
    if (JSON.stringify(body).includes('"hot"')) return refusal(400, "temperature must be a number");
    const said = mind(request);
    const { maxTokens = Infinity } = request;
    const { text, inputTokens, outputTokens = 0 } = replyOf(said, request);
    const isCapped = !said.calls && outputTokens > maxTokens;
    const sent: Said = isCapped
      ? { text: text.slice(0, maxTokens * 3), finish: "length", outputTokens: maxTokens }
      : said;
    return { inputTokens, ...sent, ...usage?.(request, replyOf(sent, request)) };
  };
}

export const modelServer = (mind?: Mind, usage?: Usage) => model(serverScript(mind, usage));

export interface Passing {
  status: number;
  type: string;
  text: string;
}

/** What a proxy does with a Chat request. */
export type Sabotage = (
  body: JsonObject,
  forward: (body: JsonObject) => Promise<Passing>,
) => Passing | Promise<Passing>;

const faithful: Sabotage = (body, forward) => forward(body);

type Relay = (path: string, body: JsonObject) => Passing | Promise<Passing>;

/** The proxies of `chain`, by their origins. They are called directly, which is faster than through sockets. */
const inMemory = new Map<string, Relay>();

function relayTo(upstream: { url: string }, sabotage: Sabotage = faithful): Relay {
  const { send, signal } = sending();
  return (path, body) =>
    sabotage(body, async (sent) => {
      const target = { url: new URL(upstream.url + path), method: "POST", headers: {}, signal };
      const response = await send({ ...target, body: Buffer.from(JSON.stringify(sent)) });
      const type = headerOf(response.headers, "content-type") ?? "";
      return { status: response.status, type, text: (await collect(response.body)).toString() };
    });
}

export async function proxy(upstream: { url: string }, sabotage?: Sabotage) {
  const relay = relayTo(upstream, sabotage);
  const { url, close } = await listen(createServer(), {}, async ({ path, body }, outgoing) => {
    const { status, type, text } = await relay(path, JSON.parse(String(await collect(body))));
    respond(outgoing, status, { "content-type": type }, Buffer.from(text));
  });
  onTestFinished(() => close());
  return { url };
}

/** The URLs of three hops before a model, outermost first. Only `sending` can reach them. */
export function chain(upstream: { url: string }, sabotage: Record<number, Sabotage> = {}) {
  const urls = [1, 2, 3].map((port) => `http://127.0.0.1:${port}`);
  for (const [hop, url] of urls.entries()) {
    inMemory.set(url, relayTo({ url: urls[hop + 1] ?? upstream.url }, sabotage[hop]));
  }
  onTestFinished(() => inMemory.clear());
  return urls;
}

export function sending() {
  const sender = createSender();
  onTestFinished(sender.close);
  const send: Send = async (request) => {
    const relay = inMemory.get(request.url.origin);
    if (!relay) return sender.send(request);
    const { status, type, text } = await relay(request.url.pathname, JSON.parse(String(request.body)));
    return { status, headers: { "content-type": type }, body: [Buffer.from(text)] };
  };
  return { send, signal: new AbortController().signal };
}

export function doctor(urls: string[], options: Partial<ExamineOptions> = {}, flags: HopFlags = {}, env = {}) {
  return diagnose(hopsOf(urls, { model: [MODEL], ...flags }, env), { contextTokens: 1000, ...sending(), ...options });
}

/** For each hop, its errors as "probe rule". */
export function errorsOf({ items }: DoctorReport) {
  return items.map(({ findings }) =>
    findings.filter(({ severity }) => severity === "error").map(({ kind, rule }) => `${kind} ${rule}`),
  );
}

export function verdictsOf({ items }: DoctorReport) {
  return Object.fromEntries(items[0]?.probes.map(({ probe, verdict }) => [probe, verdict]) ?? []);
}
