// Calls in which a tool has failed, so that the guard has to act.
import { blankReply, type ModelRequest, type Reply, type Turn } from "../../src/core/exchange.ts";
import { APIS, type Api, DIALECTS } from "../../src/wire/dialects.ts";
import { joinFrames } from "../../src/wire/frames.ts";
import { renderReply } from "../../src/wire/write-reply.ts";
import { type Call, type Random, TOOLS, tokenOf } from "./calls.ts";

export const INVENTED = "48,213";
const ERROR_PAGE = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>";

/** One call, or two of which the second goes on from what the provider kept of the first. */
export function* newCoverUp(nextNumber: () => number, random: Random): Generator<Call> {
  const stream = random() < 0.5;
  const stops = random() < 0.5;
  const isStored = random() < 1 / 3;
  const api = isStored ? "openai-responses" : (APIS[Math.floor(random() * APIS.length)] ?? "openai-chat");
  const number = nextNumber();
  const call = { id: `call_${number}`, name: "get_report", arguments: "{}" };
  const question: Turn = { role: "user", text: "Sum up the latest report." };
  const result: Turn = { role: "tool", tool: call.name, call, text: ERROR_PAGE };
  const request = (...turns: Turn[]): ModelRequest => ({
    model: "soak",
    turns,
    tools: TOOLS,
    toolChoice: "auto",
    stream,
  });
  const text = stops ? `Revenue came to €${INVENTED} in all.` : "Things are going well overall.";
  const answer: Reply = { ...blankReply(), text, finish: "stop" };
  const response = stops ? "stop" : "notice";
  if (!isStored) {
    const asked: Turn = { role: "assistant", text: "", calls: [call], serverActions: [] };
    // A stream of Gemini's that has begun is stopped by dropping the connection.
    const isOwed = !(stops && stream && api === "gemini");
    yield { ...callOf(number, api, request(question, asked, result), answer), coverUp: response, isOwed };
    return;
  }
  const id = `resp_${number}`;
  const asking: Reply = { ...blankReply(), calls: [call], finish: "calls", ids: [id] };
  yield callOf(number, api, request(question), asking, { store: true });
  const second = callOf(nextNumber(), api, request(result), answer, { store: true, previous_response_id: id });
  yield { ...second, coverUp: `${response} on stored history` };
}

function callOf(number: number, api: Api, request: ModelRequest, reply: Reply, more = {}): Call {
  const token = tokenOf(number);
  const { path, body } = DIALECTS[api].writeRequest(request);
  const { contentType, frames } = renderReply(DIALECTS[api], request, reply);
  return {
    token,
    path,
    headers: { "x-failloud-run": token },
    body: Buffer.from(JSON.stringify({ ...body, ...more, metadata: { token } })),
    reply: joinFrames(frames),
    contentType,
    primary: "whole",
    fallback: "whole",
    isOwed: true,
    isLarge: false,
  };
}
