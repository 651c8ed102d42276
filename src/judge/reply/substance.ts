import { isBlank, type ModelRequest, type Reply } from "../../core/index.ts";

/** Whether a caller gets anything out of the reply. Reasoning does not count, wherever it was put. */
export function hasSubstance(reply: Reply): boolean {
  const acted = reply.calls.length > 0 || reply.serverActions.length > 0 || reply.hasMedia;
  return acted || !isBlank(reply.refusal) || !isBlank(reply.text.slice(answerStart(reply.text)));
}

/** Health checks and cache warmers ask for a token or two (16 is the least that Responses allows), and expect no answer in them. */
export function isPing(request: ModelRequest): boolean {
  return request.maxTokens !== undefined && request.maxTokens <= 16;
}

/** Where the answer starts, after any reasoning that was left in the text. The opening tag is often in the template. */
export function answerStart(text: string): number {
  const close = text.indexOf("</think>");
  const isOpened = /^\s*<think>/.test(text);
  const isMention = !isOpened && /(?:`|\w ["'“]?)$/.test(text.slice(Math.max(0, close - 3), close));
  if (close !== -1 && !isMention) return close + "</think>".length;
  return isOpened ? text.length : 0;
}
