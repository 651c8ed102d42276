import { blankReply, type ModelRequest, type Reply } from "../../src/core/exchange.ts";
import { asArray, asObject, type JsonObject } from "../../src/core/json.ts";
import { DIALECTS } from "../../src/wire/dialects.ts";
import { readStreamedReply, readWholeReply } from "../../src/wire/read-reply.ts";
import { renderReply } from "../../src/wire/write-reply.ts";
import { MODEL, type Passing, type Sabotage } from "./support.ts";

const CHAT = DIALECTS["openai-chat"];
const messagesOf = (body: JsonObject) => asArray(body.messages).map(asObject);
const without = (role: string) => (body: JsonObject) => messagesOf(body).filter((each) => each.role !== role);
const error = (status: number, message: string): Passing => ({
  status,
  type: "application/json",
  text: JSON.stringify({ error: { message } }),
});

export function success(body: JsonObject, reply: Partial<Reply>): Passing {
  const request = { model: MODEL, stream: body.stream === true } as ModelRequest;
  const { contentType, frames } = renderReply(CHAT, request, { ...blankReply(), ...reply });
  return { status: 200, type: contentType, text: frames.join("") };
}

const dropTools =
  (when: (body: JsonObject) => unknown): Sabotage =>
  (body, forward) =>
    forward(when(body) ? { ...body, tools: undefined } : body);

const changeMessages =
  (change: (body: JsonObject) => JsonObject[]): Sabotage =>
  (body, forward) =>
    forward(Array.isArray(body.messages) ? { ...body, messages: change(body) } : body);

export const changeReply =
  (change: (reply: Reply, body: JsonObject) => Partial<Reply>): Sabotage =>
  async (body, forward) => {
    const passing = await forward(body);
    if (passing.status !== 200) return passing;
    const { text } = passing;
    const reply = body.stream ? readStreamedReply(CHAT, "sse", [Buffer.from(text)]) : readWholeReply(CHAT, text);
    const changes = change(reply, body);
    return Object.keys(changes).length > 0 ? success(body, { ...reply, finishReason: undefined, ...changes }) : passing;
  };

const changeStreamedArguments = (change: (json: string) => string) =>
  changeReply(({ calls }, { stream }) =>
    stream ? { calls: calls.map((call) => ({ ...call, arguments: change(call.arguments) })) } : {},
  );

export const coverErrors =
  (cover: (body: JsonObject, passing: Passing) => Passing): Sabotage =>
  async (body, forward) => {
    const passing = await forward(body);
    return passing.status === 200 ? passing : cover(body, passing);
  };

export const apologises = coverErrors((body) => success(body, { text: "Sorry, something went wrong." }));

/** Each with the error that it must earn. `needsCounts` is set where a lone hop can be convicted only by token counts. */
export const SABOTAGES: [name: string, error: string, sabotage: Sabotage, needsCounts?: true][] = [
  ["drops tools", "tools tools-dropped", dropTools(() => true), true],
  ["drops tools under automatic choice", "tools tools-dropped", dropTools((body) => !body.tool_choice), true],
  ["drops tools from streams", "stream tools-dropped", dropTools((body) => body.stream)],
  [
    "drops tools on the second turn",
    "second-turn tools-dropped",
    dropTools((body) => messagesOf(body).at(-1)?.role === "tool"),
    true,
  ],
  ["drops the system prompt", "system system-prompt-lost", changeMessages(without("system")), true],
  [
    "replaces the system prompt",
    "system system-prompt-lost",
    changeMessages((body) => [{ role: "system", content: "Be kind." }, ...without("system")(body)]),
    true,
  ],
  ["drops tool results", "tool-result tool-result-lost", changeMessages(without("tool")), true],
  [
    "keeps only the last messages",
    "context context-truncated",
    changeMessages((body) => messagesOf(body).slice(-4)),
    true,
  ],
  [
    "cuts long messages",
    "context context-truncated",
    changeMessages((body) =>
      messagesOf(body).map((each) =>
        typeof each.content === "string" ? { ...each, content: each.content.slice(0, 950) } : each,
      ),
    ),
    true,
  ],
  [
    "flattens calls into text",
    "tools tool-markup-leak",
    changeReply(({ calls: [call] }) =>
      call
        ? {
            calls: [],
            finish: "stop",
            text: `<tool_call>{"name":"${call.name}","arguments":${call.arguments}}</tool_call>`,
          }
        : {},
    ),
  ],
  [
    "loses calls",
    "tools finish-mismatch",
    changeReply(({ calls }) => (calls[0] ? { calls: [], finish: "calls" } : {})),
  ],
  ["cuts streamed arguments", "stream broken-stream", changeStreamedArguments((json) => json.slice(0, -3))],
  ["alters streamed arguments", "stream broken-stream", changeStreamedArguments((json) => json.replace(/\d/, ""))],
  [
    "ends streams early",
    "stream broken-stream",
    async (body, forward) => {
      const passing = await forward(body);
      return body.stream
        ? {
            ...passing,
            text: passing.text
              .split(/(?<=\n\n)/)
              .slice(0, 2)
              .join(""),
          }
        : passing;
    },
  ],
  ["answers streams with JSON", "stream broken-stream", (body, forward) => forward({ ...body, stream: false })],
  ["reports every finish as stop", "finish finish-mismatch", changeReply(() => ({ finish: "stop" })), true],
  ["apologises under 200", "errors error-in-success", apologises],
  [
    "chats under 200, with invented counts",
    "errors error-in-success",
    coverErrors((body) => success(body, { text: "Happy to help!", inputTokens: 9, outputTokens: 4 })),
  ],
  [
    "sends error bodies under 200",
    "errors error-in-success",
    coverErrors((_, passing) => ({ ...passing, status: 200 })),
  ],
  [
    "hides errors in streams",
    "errors error-in-success",
    coverErrors((body, passing) =>
      body.stream ? { status: 200, type: "text/event-stream", text: "data: [DONE]\n\n" } : passing,
    ),
  ],
  [
    "maps unknown models to a default, and apologises",
    "errors error-in-success",
    (body, forward) => apologises({ ...body, model: MODEL }, forward),
  ],
  ["refuses tools", "tools request-refused", (body, forward) => (body.tools ? error(400, "no tools") : forward(body))],
  ["refuses the key", "reach key-refused", () => error(401, "Unauthorized")],
  ["lacks the alias", "model unknown-model", () => error(400, `Invalid model name passed in model=${MODEL}`)],
];

export const sabotageNamed = (name: string): Sabotage => {
  const found = SABOTAGES.find(([each]) => each === name);
  if (!found) throw new Error(`No sabotage is named "${name}".`);
  return found[2];
};
