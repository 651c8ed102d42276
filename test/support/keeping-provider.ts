import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import type { ModelRequest } from "../../src/core/exchange.ts";
import { replyOf } from "../../src/harness/scripted-model.ts";
import { collect, respond } from "../../src/http/message.ts";
import { listen } from "../../src/http/server.ts";
import { DIALECTS } from "../../src/wire/dialects.ts";
import { renderReply } from "../../src/wire/write-reply.ts";

export type Mind = (seen: ModelRequest) => Parameters<typeof replyOf>[0];

const newId = (kind: string) => `${kind}_${randomUUID().replaceAll("-", "")}`;

/**
 * A provider that keeps responses, conversations, items and threads as raw JSON, with none of the product's joining.
 * Like the real ones, it refuses an id that it never gave and a call that has no result.
 */
export async function keepingProvider(mind: Mind, { reasons = false } = {}) {
  const kept = new Map();
  const state = { isDown: false, refusals: [] as string[], seen: [] as ModelRequest[], requests: [] as string[] };
  const find = (id: string) => {
    if (!kept.has(id)) throw new Error(`${id} was not found`);
    return kept.get(id);
  };
  function checkPairs(calls: string[], results: string[]) {
    if (`${calls.toSorted()}` !== `${results.toSorted()}`) throw new Error(`Calls ${calls} have results ${results}`);
  }
  function think(api: "openai-responses" | "anthropic-messages", whole: object, ids: string[]) {
    const request = DIALECTS[api].readRequest({ ...whole }, "");
    state.seen.push(request);
    const reply = { ...replyOf(mind(request), request), ids };
    return { body: DIALECTS[api].writeReply(reply, "small"), ...renderReply(DIALECTS[api], request, reply) };
  }

  function response({ previous_response_id: before, conversation: given, input = [], ...fields }) {
    const conversation = given?.id ?? given;
    const own = (typeof input === "string" ? [{ role: "user", content: input }] : input).map((item) => {
      const known = item.id && find(item.id);
      return item.type === "item_reference" ? known : item;
    });
    const items = [...((before ?? conversation) ? find(before ?? conversation) : []), ...own];
    const idsOf = (type: string) => items.filter((item) => item.type === type).map((item) => item.call_id);
    checkPairs(idsOf("function_call"), idsOf("function_call_output"));
    const ids = [newId("resp"), newId("msg"), newId("fc"), newId("fc")];
    const { body, contentType, frames } = think("openai-responses", { ...fields, input: items }, ids);
    if (reasons) body.output.unshift({ type: "reasoning", id: newId("rs"), summary: [] });
    for (const item of body.output) kept.set(item.id, item);
    for (const id of [body.id, conversation ?? body.id]) kept.set(id, [...items, ...body.output]);
    return { contentType, text: fields.stream ? frames.join("") : JSON.stringify(body) };
  }

  function message({ thread, ...fields }) {
    const earlier = thread?.type === "continue" ? find(thread.previous_message_id) : undefined;
    if (earlier && (fields.system || fields.tools)) throw new Error("A thread keeps its system prompt and tools");
    const whole = { ...earlier, ...fields, messages: [...(earlier?.messages ?? []), ...fields.messages] };
    const blocks = whole.messages.flatMap(({ content }) => content);
    checkPairs(
      blocks.flatMap((block) => (block.type === "tool_use" ? block.id : [])),
      blocks.flatMap((block) => block.tool_use_id ?? []),
    );
    const { body, contentType, frames } = think("anthropic-messages", whole, [newId("msg")]);
    const { system, tools, messages } = whole;
    if (thread)
      kept.set(body.id, { system, tools, messages: [...messages, { role: "assistant", content: body.content }] });
    return { contentType, text: frames.join("") };
  }

  function answer(method: string, [, , kind, given]: string[], body) {
    if (kind === "messages") return message(body);
    if (kind === "responses" && !given) return response(body);
    const id = given ?? newId("conv");
    const items = [...(given ? find(id) : []), ...(body.items ?? [])];
    if (method === "DELETE" && kind === "responses") kept.delete(id);
    else kept.set(id, items);
    return { contentType: "application/json", text: JSON.stringify({ id, data: [] }) };
  }

  const { url, close } = await listen(createServer(), {}, async ({ method, path, body }, outgoing) => {
    const sent = JSON.parse((await collect(body)).toString() || "{}");
    const fail = (status: number, message: string) =>
      respond(
        outgoing,
        status,
        { "content-type": "application/json" },
        Buffer.from(JSON.stringify({ error: { message } })),
      );
    state.requests.push(`${method} ${path}`);
    if (state.isDown) return fail(503, "down");
    try {
      const { contentType, text } = answer(method, path.split("?")[0].split("/"), sent);
      respond(outgoing, 200, { "content-type": contentType }, Buffer.from(text));
    } catch (error) {
      state.refusals.push(error.message);
      fail(400, error.message);
    }
  });
  onTestFinished(() => close());
  return Object.assign(state, { url });
}
