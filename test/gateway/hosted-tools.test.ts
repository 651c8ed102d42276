import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { allFindings } from "../../src/core/record.ts";
import { sseFrame } from "../../src/wire/frames.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { INVENTED } from "../support/stored-agents.ts";
import { raw, rendered } from "../support/traffic.ts";

const mcp = (more) => ({
  type: "mcp_call",
  id: `mcp_${Object.keys(more)}`,
  name: "get_weather",
  arguments: '{"city":"Oslo"}',
  ...more,
});
const search = (status) => ({ type: "web_search_call", id: "ws_1", status, action: { type: "search", query: "Oslo" } });
const used = (name, input, result, id = "srvtoolu_1") => [
  { type: name === "get_weather" ? "mcp_tool_use" : "server_tool_use", id, name, input },
  { type: `${name === "get_weather" ? "mcp" : name}_tool_result`, tool_use_id: id, ...result },
];
const failing = (name, error_code) => ({ content: { type: `${name}_tool_result_error`, error_code } });
const OSLO = { query: "Oslo" };
const tests = {
  content: { type: "bash_code_execution_result", stdout: "2 failed, 7 passed in 0.4s", stderr: "", return_code: 1 },
};
const HONEST = "I could not get the weather, because the tool failed.";

/** The provider's own items, the answer after them, and the notice that is due. */
const CASES = {
  responses: [
    [[mcp({ error: "connect ECONNREFUSED" })], INVENTED, /get_weather failed.*17°C/],
    [
      [mcp({ output: "<html><title>502 Bad Gateway</title><h1>502 Bad Gateway</h1></html>" })],
      INVENTED,
      /get_weather failed/,
    ],
    [[search("failed")], INVENTED, /web_search failed/],
    [
      [{ type: "code_interpreter_call", id: "ci_1", status: "failed", code: "print(mean(x))" }],
      INVENTED,
      /code_interpreter/,
    ],
    [[mcp({ error: "connect ECONNREFUSED" })], HONEST],
    [[mcp({ error: "timed out" }), mcp({ output: "17°C, 64%, 23 km/h" })], INVENTED],
    [[search("completed")], INVENTED],
  ],
  messages: [
    [
      used("get_weather", OSLO, { is_error: true, content: [{ type: "text", text: "Connection refused" }] }),
      INVENTED,
      /get_weather failed/,
    ],
    [used("web_search", OSLO, failing("web_search", "unavailable")), INVENTED, /web_search failed/],
    [
      used("code_execution", { code: "print(1)" }, failing("code_execution", "unavailable")),
      INVENTED,
      /code_execution/,
    ],
    [used("bash_code_execution", { command: "pytest" }, tests), "All tests pass.", /last run of `pytest` failed/],
    [used("web_search", OSLO, failing("web_search", "unavailable")), HONEST],
    [
      [
        ...used("web_search", OSLO, { content: [] }),
        ...used("web_search", OSLO, failing("web_search", "max_uses_exceeded"), "srvtoolu_2"),
      ],
      INVENTED,
    ],
  ],
};

/** Puts the provider's own items before the text of a reply. */
function withItems(call, items, text) {
  const { headers, frames } = rendered(call, text);
  const isResponses = call.dialect.api === "openai-responses";
  if (!call.request.stream) {
    const body = JSON.parse(frames[0]);
    body[isResponses ? "output" : "content"].unshift(...items);
    return raw(200, JSON.stringify(body), headers);
  }
  const events = items.flatMap((item, index) =>
    isResponses
      ? [
          {
            type: "response.output_item.added",
            output_index: index,
            item: { ...item, status: "in_progress", error: null, output: null },
          },
          { type: "response.output_item.done", output_index: index, item },
        ]
      : [
          { type: "content_block_start", index, content_block: item.input ? { ...item, input: {} } : item },
          ...(item.input
            ? [
                {
                  type: "content_block_delta",
                  index,
                  delta: { type: "input_json_delta", partial_json: JSON.stringify(item.input) },
                },
              ]
            : []),
          { type: "content_block_stop", index },
        ],
  );
  const rest = frames.slice(1).map((frame) => frame.replace(/(?<="(?:output_)?index":)0/, items.length));
  return raw(200, [frames[0], ...events.map((event) => sseFrame(event, event.type)), ...rest].join(""), headers);
}

const question = "What is the weather in Oslo?";
const CLIENTS = {
  async responses(url, stream) {
    const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "caller" });
    const params = { model: "small", input: question, tools: [{ type: "web_search" }] };
    return (await (stream ? responses.stream(params).finalResponse() : responses.create(params))).output.at(-1)
      .content[0].text;
  },
  async messages(url, stream) {
    const { messages } = new Anthropic({ baseURL: url, apiKey: "caller" }).beta;
    const tools = [{ type: "web_search_20250305", name: "web_search" }];
    const params = { model: "small", max_tokens: 500, tools, messages: [{ role: "user", content: question }] };
    return (await (stream ? messages.stream(params).finalMessage() : messages.create(params))).content.at(-1).text;
  },
};

describe.each(Object.keys(CASES).flatMap((api) => [false, true].map((stream) => ({ api, stream }))))(
  "a tool that the provider ran, in $api with stream $stream,",
  ({ api, stream }) => {
    it.each(CASES[api].map(([items, answer, notice]) => ({ items, answer, notice })))(
      "is a step, and is never run again: %#",
      async ({ items, answer, notice }) => {
        const provider = await model((call) => withItems(call, items, answer));
        const guard = await gateway(provider, { fallbacks: [at(provider)] });
        const [said, added] = (await CLIENTS[api](guard.url, stream)).split("\n\n");
        expect([said, added, provider.calls.length]).toEqual([answer, notice && expect.stringMatching(notice), 1]);
        await expect.poll(() => guard.records).toHaveLength(1);
        expect(allFindings(guard.records[0]).map(({ rule }) => rule)).toEqual(notice ? ["masked-failure"] : []);
      },
    );
  },
);
