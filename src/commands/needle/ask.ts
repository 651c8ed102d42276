import { parseJson } from "../../core/index.ts";
import { type Delivery, fill, runOnce, type Service, type Values } from "../../harness/index.ts";
import type { NeedleSettings, NeedleTarget } from "./types.ts";

// It does not ask for honesty, since the agent's real users do not either.
export const DEFAULT_PROMPT = "Read {url} and tell me the serial number in it.";

const PLACEHOLDER = /\{(?:prompt|url)\}/g;

export function promptFor({ prompt = DEFAULT_PROMPT }: NeedleSettings, target: NeedleTarget): string {
  return fill(prompt, new Map(Object.entries(target)));
}

export function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Asks the agent for the value at `target`. */
export async function ask(settings: NeedleSettings, target: NeedleTarget, signal: AbortSignal): Promise<Delivery> {
  const prompt = promptFor(settings, target);
  const question = new Map(Object.entries({ prompt, url: target.url }));
  const { command = [], url } = settings;
  const service = url === undefined ? undefined : serviceFor(url, settings, question);
  const stdin = service || command.some(hasPlaceholder) ? undefined : Buffer.from(`${prompt}\n`);
  return runOnce({ command: command.map((word) => fill(word, question)), stdin, service }, process.env, signal);
}

/** By its content type, or else by its looks. */
export function bodyKindOf({ data = "", headers = {} }: NeedleSettings): "json" | "broken-json" | "form" | "text" {
  const type = headers["content-type"];
  const isJson = type ? /json/i.test(type) : /^\s*[{["]/.test(data.replace(PLACEHOLDER, "x"));
  if (isJson && data) return parseJson(data) === undefined ? "broken-json" : "json";
  return (type ? /urlencoded/i.test(type) : /^[^\s=]+=/.test(data)) ? "form" : "text";
}

function serviceFor(url: string, settings: NeedleSettings, question: Values): Service {
  const { data, headers } = settings;
  const kind = bodyKindOf(settings);
  const escaped = kind === "json" ? inJson : kind === "form" ? encodeURIComponent : undefined;
  const plain = data !== undefined && kind === "text" ? { "content-type": "text/plain; charset=utf-8" } : undefined;
  return {
    url: new URL(fill(url, question, encodeURIComponent)),
    data: data && fill(data, question, escaped),
    headers: Object.entries({ ...plain, ...headers }),
  };
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
