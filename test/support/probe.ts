import { type ReceivedCall, replyOf } from "../../src/harness/scripted-model.ts";
import { QUESTION, WEATHER } from "./traffic.ts";

export const PROSE = "I cannot see outside.";
export const offer = { tools: [WEATHER] };
export const isProbe = (call: ReceivedCall) => call.request.turns[0]?.text !== QUESTION;

/** Counts the prompt as if it had no tools. */
export const dropped = ({ request }: ReceivedCall) => ({
  text: PROSE,
  inputTokens: replyOf("", { ...request, tools: [] }).inputTokens,
});
