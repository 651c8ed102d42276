import type { ModelRequest, Reply } from "../../core/exchange.ts";
import { isBlank } from "../../core/text.ts";

/** Whether a caller gets anything out of the reply. Reasoning does not count, wherever it was put. */
export function hasSubstance(reply: Reply): boolean {
  const acted = reply.calls.length > 0 || reply.serverActions.length > 0 || reply.hasMedia;
  return acted || !isBlank(reply.refusal) || !isBlank(afterThinking(reply.text));
}

/** Health checks and cache warmers ask for a token or two, and expect no answer in them. */
export function isPing({ maxTokens }: ModelRequest): boolean {
  return maxTokens !== undefined && maxTokens < 16;
}

function afterThinking(text: string): string {
  if (!/^\s*<think>/.test(text)) return text;
  const close = text.indexOf("</think>");
  return close === -1 ? "" : text.slice(close + "</think>".length);
}
