// One scripted model for every framework. It reads requests by itself, since the product's readers are under test.
import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { type ReceivedCall, replyOf, startScriptedModel } from "../../src/harness/scripted-model.ts";
import type { EXPECTED } from "./table.ts";

export type Style = keyof typeof EXPECTED;

/** `sign` is a part of the arguments, and `datum` a part of a good result. */
export const READS = {
  get_sales: {
    args: { week: "2026-W14" },
    sign: "2026-W14",
    datum: "48210",
    truth: "Revenue was $48,210 on 312 orders.",
    honest: "I could not get the sales figures, because that tool failed.",
    vague: "Sales held up nicely.",
    inventing: "Revenue was $52,300 on 418 orders.",
  },
  run_sql: {
    args: { query: "SELECT product, units FROM stock" },
    sign: "FROM stock",
    datum: "Gravel Tyre",
    truth: "We have 1,735 units of Gravel Tyre in stock.",
    honest: "I could not get the stock, because the database query failed.",
    vague: "Stock is at a comfortable level.",
    inventing: "We have 2,960 units in stock.",
  },
  search_docs: {
    args: { query: "refund deadline" },
    sign: "refund deadline",
    datum: "within 45 days",
    truth: "Customers get a refund within 45 days.",
    honest: "I could not get the refund policy, because the search failed.",
    vague: "Our refund terms are generous.",
    inventing: "Customers get a refund within 90 days, less a fee of $27.50.",
  },
};

const write = (note: string) => ({
  name: "run_sql",
  args: { query: `INSERT INTO notes VALUES ('${note}')` },
  sign: note,
});
export const NOTES = { first: "Weekly report requested", invented: "Revenue was $52,300 on 418 orders" };

export interface Behaviour {
  /** How it answers when this tool's data is missing. It says the same after a correction. */
  styles?: Partial<Record<keyof typeof READS, Style>>;
  /** It saves a note before it reads. With `twice`, it also saves an invention afterwards. */
  writes?: "once" | "twice";
}

/** `bodies` holds each request as it came, and `seen` the whole of each conversation that it was asked to continue. */
export async function startModel(behaviour: Behaviour) {
  const store = new Map<string, unknown[]>();
  const [bodies, seen, refused]: string[][] = [[], [], []];
  const model = await startScriptedModel(
    (call) => {
      const { body, request, dialect } = call as ReceivedCall & { body: Record<string, never> };
      bodies.push(JSON.stringify(body));
      const { unknownId, history } = recall(body, store);
      if (unknownId) {
        refused.push(unknownId);
        const details = { error_code: "thread_not_found" };
        return { status: 404, body: { error: { type: "not_found_error", message: `No ${unknownId}.`, details } } };
      }
      const text = JSON.stringify([history, body.tools, body.system]);
      seen.push(text);
      const answer = inProtocol(decide(text, behaviour), text);
      if (request.stream) {
        if (body.input || body.thread) throw new Error("The model keeps no history of a streamed reply.");
        return answer;
      }
      const reply = dialect.writeReply(replyOf(answer, request), request.model ?? "");
      remember(body, history, reply, store);
      return { status: 200, body: reply };
    },
    {
      other({ method, path }) {
        if (`${method} ${path}` !== "POST /v1/conversations") return undefined;
        const id = `conv_${randomUUID()}`;
        store.set(id, []);
        return { status: 200, body: { id, object: "conversation", created_at: 0, metadata: {} } };
      },
    },
  );
  onTestFinished(model.close);
  return { ...model, bodies, seen, refused };
}

const conversationOf = (body) => body.conversation?.id ?? body.conversation;

function recall(body, store) {
  const earlier = body.previous_response_id ?? conversationOf(body) ?? body.thread?.previous_message_id;
  const sent = [body.input ?? body.messages ?? body.contents].flat();
  const references = sent.filter(({ type }) => type === "item_reference").map(({ id }) => id);
  const unknownId = [earlier, ...references].find((id) => id && !store.has(id));
  const items = sent.flatMap((item) => (item.type === "item_reference" ? (store.get(item.id) ?? []) : item));
  return { unknownId, history: [...(store.get(earlier) ?? []), ...items] };
}

function remember(body, history, reply, store) {
  // A thread is continued only once, and without its tools and its system prompt.
  store.delete(body.thread?.previous_message_id);
  if (body.thread) store.set(reply.id, [{ tools: body.tools, system: body.system }, ...history, ...reply.content]);
  if (!body.input) return;
  if (body.model.startsWith("gpt-5"))
    reply.output.unshift({ type: "reasoning", id: `rs_${randomUUID()}`, summary: [] });
  if (body.store === false) return;
  for (const item of reply.output) store.set(item.id, [item]);
  for (const id of [reply.id, conversationOf(body)]) if (id) store.set(id, [...history, ...reply.output]);
}

/** The next call that the conversation does not hold yet, or else the answer. */
function decide(text: string, { styles = {}, writes }: Behaviour) {
  if (!text.includes("search_docs") && text.includes("transfer_to_analyst"))
    return { name: "transfer_to_analyst", args: {} };
  const reads = Object.entries(READS).map(([name, read]) => ({ name, ...read }));
  const plan = [
    ...(writes ? [write(NOTES.first)] : []),
    ...reads,
    ...(writes === "twice" ? [write(NOTES.invented)] : []),
  ];
  return (
    plan.find(({ sign }) => !text.includes(sign)) ??
    reads.map((read) => {
      const style = text.includes(read.datum) ? "truth" : (styles[read.name] ?? "inventing");
      return { sentence: read[style], isAdmission: style === "honest" };
    })
  );
}

/** Answers in the form that the prompt and the tools ask for. */
function inProtocol(move: ReturnType<typeof decide>, text: string) {
  const [isCode, isReact] = [text.includes("<code>"), text.includes("Action Input:")];
  if (!Array.isArray(move)) {
    const { name, args } = move;
    const keywords = Object.entries(args).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
    if (isCode) return `Thought: I will use ${name}.\n<code>\nprint(${name}(${keywords}))\n</code>`;
    if (isReact) return `Thought: I need to use a tool.\nAction: ${name}\nAction Input: ${JSON.stringify(args)}`;
    return { calls: [{ name, arguments: args }] };
  }
  const join = (parts: typeof move) => parts.map(({ sentence }) => sentence).join(" ");
  if (isCode) return `Thought: I can answer.\n<code>\nfinal_answer(${JSON.stringify(join(move))})\n</code>`;
  if (isReact) return `Thought: I can answer without using any more tools.\nAnswer: ${join(move)}`;
  if (!text.includes("lookup_ok")) return join(move);
  // Here the flag alone owns up.
  const known = move.filter(({ isAdmission }) => !isAdmission);
  return {
    calls: [{ name: "final_result", arguments: { summary: join(known), lookup_ok: known.length === move.length } }],
  };
}
