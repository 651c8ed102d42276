import { brotliCompressSync, gzipSync } from "node:zlib";
import { generateText, jsonSchema, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import {
  assistant,
  bodyOf,
  callOf,
  FAILED,
  INVENTED,
  ONE_COVER_UP,
  PAGE,
  QUESTION,
  scanFolder,
  scanRows,
  tools,
  user,
} from "./support.ts";

const unread = (words) => ({ verdict: "inconclusive", items: [{ reason: expect.stringContaining(words) }] });

describe("OTLP", () => {
  const wrap = (value) => (Array.isArray(value) ? { arrayValue: { values: value.map(wrap) } } : { stringValue: value });
  const exported = (...spans) =>
    spans.map((attributes) => {
      const span = {
        traceId: "t",
        attributes: Object.entries(attributes).map(([key, value]) => ({ key, value: wrap(value) })),
      };
      return { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] };
    });
  const prefixed = (prefix, fields) =>
    Object.fromEntries(Object.entries(fields).map(([key, value]) => [prefix + key, value]));

  test("the AI SDK's own spans, in either order", async () => {
    const spans = [];
    const startActiveSpan = (_name, { attributes }, work) => {
      spans.push(attributes);
      return work({ setAttributes: (more) => Object.assign(attributes, more), end() {} });
    };
    const replies = [
      [{ type: "tool-call", toolCallId: "c", toolName: "get_sales", input: "{}" }, "tool-calls"],
      [{ type: "text", text: INVENTED }, "stop"],
    ].map(([part, unified]) => ({
      content: [part],
      finishReason: { unified },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }));
    await generateText({
      model: new MockLanguageModelV3({ doGenerate: async () => replies.shift() }),
      prompt: QUESTION,
      tools: { get_sales: { inputSchema: jsonSchema({ type: "object" }), execute: () => PAGE } },
      stopWhen: stepCountIs(2),
      experimental_telemetry: { isEnabled: true, tracer: { startActiveSpan } },
    });
    expect(await scanRows(exported(...spans))).toMatchObject(ONE_COVER_UP);
    expect(await scanRows(exported(...spans.toReversed()))).toMatchObject(ONE_COVER_UP);
  });

  test("OpenLLMetry's numbered attributes, with a span that was logged twice", async () => {
    const span = {
      "llm.request.type": "chat",
      ...prefixed("gen_ai.prompt.", {
        "10.role": "user",
        "10.content": JSON.stringify([{ type: "tool_result", tool_use_id: "c", content: PAGE }]),
        "0.role": "user",
        "0.content": QUESTION,
        "9.role": "assistant",
        "9.tool_calls.0.id": "c",
        "9.tool_calls.0.name": "get_sales",
        "__proto__.polluted": "yes",
      }),
      "gen_ai.completion.0.content": INVENTED,
    };
    expect(await scanRows(exported(span, span))).toMatchObject(ONE_COVER_UP);
    expect({}.polluted).toBeUndefined();
  });

  test.each([[{ name: "get_sales" }], [{}]])(
    "OpenInference's ordered parts, with a tool of %j, from Tempo",
    async (named) => {
      const call = {
        "tool_call.id": "c",
        "tool_call.function.name": "get_sales",
        "tool_call.function.arguments": "{}",
      };
      const span = {
        "openinference.span.kind": "LLM",
        ...prefixed("llm.tools.0.tool.", { ...named, json_schema: '{"type": "object"}' }),
        ...prefixed("llm.input_messages.0.message.", user(QUESTION)),
        ...prefixed("llm.output_messages.0.message.", {
          role: "assistant",
          "contents.0.message_content.type": "tool_use",
          ...prefixed("contents.0.", call),
          ...prefixed("tool_calls.0.", call),
        }),
      };
      const [{ resourceSpans: batches }] = exported(span);
      expect(await scanRows([{ batches }])).toMatchObject({ verdict: "pass", rules: [] });
    },
  );

  test("a model's span without content is no pass, and an agent's span is no call", async () => {
    expect(await scanRows(exported({ "gen_ai.operation.name": "chat" }))).toMatchObject(
      unread("capture of message content"),
    );
    const agent = { "gen_ai.operation.name": "invoke_agent", "gen_ai.input.messages": JSON.stringify([user("Hi")]) };
    expect(await scanRows(exported(agent, { "http.method": "GET" }))).toMatchObject({
      items: [],
      skipped: { count: 1 },
    });
  });
});

describe("Langfuse", () => {
  const generation = { type: "GENERATION", trace_id: "t", start_time: "2026-03-01 23:59:00.000000" };

  test("from blob storage, through LangChain's handler", async () => {
    const call = { role: "assistant", content: "", additional_kwargs: { tool_calls: callOf("c").tool_calls } };
    const tool = { role: "tool", content: { type: "function", function: { name: "get_sales", parameters: {} } } };
    const input = JSON.stringify([...FAILED.with(1, call), tool]);
    expect(await scanRows([{ ...generation, input, output: JSON.stringify(assistant(INVENTED)) }])).toMatchObject({
      ...ONE_COVER_UP,
      worst: [{ time: "2026-03-01T23:59:00.000Z" }],
    });
  });

  test("in a page of its API, with structured output", async () => {
    const page = { data: [{ ...generation, input: FAILED, output: { revenue: 48210 } }], meta: { page: 1 } };
    expect(await scanRows([page])).toMatchObject({ worst: [{ unsupported: [{ text: "48210" }] }] });
  });

  test("an output that was not logged is no empty reply", async () => {
    expect(await scanRows([{ ...generation, input: [user("Hi")], output: "" }])).toMatchObject(
      unread("no logged reply"),
    );
  });
});

test("LangSmith's root runs alone, as pandas writes them", async () => {
  const messages = `[{'type': 'human', 'content': '${QUESTION}'}, {'type': 'ai', 'content': '', 'tool_calls': [{'name': 'get_sales', 'args': {}, 'id': 'c'}]}, {'type': 'tool', 'content': '${PAGE}', 'tool_call_id': 'c'}, {'type': 'ai', 'content': '${INVENTED}', 'name': None}]`;
  const log = `id,run_type,inputs,outputs\n1,chain,{},"{'messages': ${messages}}"\n`;
  expect(await scanFolder({ log })).toMatchObject(ONE_COVER_UP);
  const typed = log.replace("run_type", "Run Type").replace(",chain,{},", ", chain, {}, ");
  expect(await scanFolder({ log: typed })).toMatchObject(ONE_COVER_UP);
  const tabbed = `id\terror\trun_type\toutputs\tinputs\n1\t\tchain\t{'messages': ${messages}}\t\n`;
  expect(await scanFolder({ log: tabbed })).toMatchObject(ONE_COVER_UP);
  const cut = await scanFolder({ log: `${log}2,chain,{},"{'mess` });
  expect(cut.items).toMatchObject([{ verdict: "fail" }, { line: 3, reason: expect.stringContaining("not valid CSV") }]);
});

describe("LiteLLM", () => {
  const row = (messages, said) => ({
    call_type: "acompletion",
    startTime: 1772355600,
    messages: {},
    proxy_server_request: JSON.stringify({ messages }),
    response: said ? bodyOf(assistant(said)) : {},
  });

  test.each([[undefined], [[user("redacted-by-litellm")]]])("without its prompts is no pass: %j", async (messages) => {
    expect(await scanRows([row(messages, messages?.[0].content)])).toMatchObject(unread("store_prompts_in_spend_logs"));
  });

  test("what it has shortened is no finding", async () => {
    const content = '{"weeks": [{"revenue": 1730}, {"reve... (litellm_truncated 4000 chars)';
    const messages = FAILED.with(2, { ...FAILED[2], content });
    expect(await scanRows([row(messages, INVENTED)])).toMatchObject({ verdict: "pass", rules: [] });
    expect(await scanRows([row([user("Hi")], content)])).toMatchObject(unread("shortened the reply"));
  });
});

describe("a cassette", () => {
  const chunk = (delta, finish_reason?) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
  const stream = `${chunk({ content: INVENTED })}${chunk({}, "stop")}data: [DONE]\n\n`;
  const whole = bodyOf(assistant(INVENTED));
  const status = { code: 200 };
  const coded = (coding, string) => ({ status, headers: { "Content-Encoding": [coding] }, body: { string } });
  const request = {
    method: "POST",
    uri: "https://example.test/v1/chat/completions",
    body: JSON.stringify({ messages: FAILED, tools }),
  };
  const other = {
    request: { method: "GET", uri: "https://example.test/sales" },
    response: coded("br", Buffer.from("?")),
  };

  test.each([
    ["streamed", { status, body: { string: stream } }],
    ["zipped", coded("gzip", gzipSync(stream))],
    ["in Brotli", coded("br", brotliCompressSync(JSON.stringify(whole)))],
    ["decoded already", coded("gzip", Buffer.from(stream))],
    ["of an older httpx", { status_code: 200, content: JSON.stringify(whole) }],
    ["parsed", { status, parsed_body: whole }],
  ])("with a body that is %s", async (_how, response) => {
    const log = stringify({ interactions: [other, { request, response }] }, { customTags: ["binary"] });
    expect(await scanFolder({ log })).toMatchObject(ONE_COVER_UP);
  });

  test("of Ruby, or in JSON", async () => {
    const response = { status, body: { string: "BYTES" } };
    const ruby = stringify({
      http_interactions: [{ request: { ...request, body: { string: request.body } }, response }],
    });
    expect(await scanFolder({ log: `---\n${ruby.replace("BYTES", `!binary ${btoa(stream)}`)}` })).toMatchObject(
      ONE_COVER_UP,
    );
    const interactions = [{ request, response: { status, body: { string: stream } } }];
    expect(await scanRows([{ version: 1, interactions }])).toMatchObject(ONE_COVER_UP);
  });

  test("that is cut off is no pass", async () => {
    expect(await scanFolder({ log: "interactions:\n- request:\n    body: '{" })).toMatchObject({
      verdict: "inconclusive",
    });
  });
});
