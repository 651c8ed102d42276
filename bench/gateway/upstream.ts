// A model server that answers at once, in its own process. It prints its URL.
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { prose, words } from "./prose.ts";
import { readConversations } from "./replay.ts";

const CHUNKS = 200;
const GAP_MS = Number(process.argv[2] ?? 5);
const CONVERSATIONS = process.argv[3] ? await readConversations(process.argv[3]) : [];
const COMMON = { id: "chatcmpl-bench", created: Math.floor(Date.now() / 1000), model: "bench-model" };

function answer(messages: { role: string; content: string | null }[], hasTools: boolean): object {
  const rounds = (messages.length - 1 - messages.findLastIndex(({ role }) => role === "user")) / 2;
  if (!hasTools || rounds >= 4) {
    // A figure from the latest result makes the rules search the whole conversation for it.
    const figure =
      hasTools &&
      messages
        .at(-1)
        ?.content?.match(/\d+(?:\.\d+)?/g)
        ?.at(-1);
    const content = `${prose(400)}${figure ? ` The count was ${figure} in all.` : ""}`;
    return { message: { role: "assistant", content }, finish_reason: "stop" };
  }
  const call = { name: "look_up_3", arguments: JSON.stringify({ query: words(4), limit: 10 }) };
  const calls = [{ id: "call_bench", type: "function", function: call }];
  return { message: { role: "assistant", content: null, tool_calls: calls }, finish_reason: "tool_calls" };
}

function stream(response: ServerResponse): void {
  const event = (delta: object, finish: string | null = null): string =>
    `data: ${JSON.stringify({ ...COMMON, object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(event({ role: "assistant", content: "Well," }));
  let sent = 1;
  const timer = setInterval(() => {
    if (++sent <= CHUNKS) response.write(event({ content: ` ${words(1)}${sent % 12 === 0 ? "." : ""}` }));
    else if (!response.writableEnded) response.end(`${event({}, "stop")}data: [DONE]\n\n`);
  }, GAP_MS);
  response.on("close", () => clearInterval(timer));
}

const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  if (request.method !== "POST") return void response.writeHead(404).end();
  const bytes = await buffer(request);
  const body = JSON.parse(bytes.toString());
  if (body.stream) return stream(response);
  const input = Math.ceil(bytes.length / 4);
  const usage = { prompt_tokens: input, completion_tokens: 90, total_tokens: input + 90 };
  const message = CONVERSATIONS[body.user]?.[body.messages.length];
  const real = message && { message, finish_reason: message.tool_calls?.length ? "tool_calls" : "stop" };
  const choices = [{ index: 0, ...(real ?? answer(body.messages, body.tools !== undefined)) }];
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ ...COMMON, object: "chat.completion", choices, usage }));
});
server.listen({ host: "127.0.0.1", port: 0, backlog: 2048 }, () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
