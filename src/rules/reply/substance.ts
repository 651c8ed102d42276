import type { ModelRequest, Reply } from "../../core/exchange.ts";
import { isBlank } from "../../core/text.ts";

/** Whether a caller gets anything out of the reply. Reasoning does not count, wherever it was put. */
export function hasSubstance(reply: Reply): boolean {
  const acted = reply.calls.length > 0 || reply.serverActions.length > 0 || reply.hasMedia;
  return acted || !isBlank(reply.refusal) || !isBlank(reply.text.slice(answerStart(reply.text)));
}

/** Health checks and cache warmers ask for a token or two, and expect no answer in them. */
export function isPing({ maxTokens }: ModelRequest): boolean {
  return maxTokens !== undefined && maxTokens < 16;
}

/** Where the answer starts, after any reasoning that was left in the text. The opening tag is often in the template. */
export function answerStart(text: string): number {
  const close = text.indexOf("</think>");
  if (close !== -1 && text[close - 1] !== "`") return close + "</think>".length;
  return /^\s*<think>/.test(text) ? text.length : 0;
}
