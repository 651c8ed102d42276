import { gunzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createSender } from "../src/http/client.ts";
import { createLog } from "../src/monitor/log/log.ts";
import { CallMetrics } from "../src/monitor/metrics/calls.ts";
import { createSpanExporter } from "../src/monitor/traces/exporter.ts";
import { traceSettings } from "../src/monitor/traces/settings.ts";
import { parseTraceparent, spansOf } from "../src/monitor/traces/spans.ts";
import { configured, folderWith } from "./support/cli.ts";
import { assistant } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { receiver, serve } from "./support/serve.ts";
import { serveInProcess } from "./support/serve-in-process.ts";
import { afterTool, ask, CHAT, raw, send, server } from "./support/traffic.ts";

const [TRACE, PARENT] = ["1234567890abcdef1234567890abcdef", "fedcba0987654321"];
const RECORD = { id: "a", time: 1, milliseconds: 1, outcome: "answered", findings: [], attempts: [], crashes: [] };

const spansIn = (batches) => batches.flatMap((batch) => batch.resourceSpans[0].scopeSpans[0].spans);
const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

it("serve counts a notice in its metrics and its ledger, and stores none of its values", async () => {
  const upstream = await model(() => "It is 17°C, with 64% humidity.");
  const gateway = await serveInProcess(configured({ upstream: upstream.url }));
  expect((await ask(gateway, CHAT, afterTool("[]"))).reply.text).toContain("no tool result: 17°C, 64%");
  await expect.poll(() => gateway.get("/metrics")).toContain('failloud_notices_total{rule="masked-failure"} 1');
  const link = async () => /\/failloud\/calls\/[\w-]+/.exec(await gateway.get("/failloud/calls"))?.[0];
  const page = await gateway.get(await vi.waitUntil(link, 30_000));
  expect(page).toContain("with a notice");
  expect(page).not.toContain("64%");
  await gateway.stop();
});

it("serve counts, traces and logs its calls, with no content or key", async () => {
  const [primary, backup, collector] = await Promise.all([
    model(({ request }) => {
      if (request.model === "odd") return "Mild.";
      return request.turns.length === 1 ? "" : "The tool failed, so I cannot tell.";
    }),
    model(() => "Mild."),
    receiver(),
  ]);
  const rule = (id, body) => `export default { id: "${id}", on: "reply", check: ({ request, reply }) => ${body} };`;
  const cwd = folderWith({
    "failloud.yaml": "toolsProbe: false\ncustomRules: [quotes.mjs, throws.mjs]",
    "quotes.mjs": rule(
      "quotes",
      'request.model === "odd" ? [{ severity: "error", message: request.turns[0].text }] : []',
    ),
    "throws.mjs": rule("throws", 'request.model === "odd" ? JSON.parse(reply.text) : []'),
  });
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/otlp`,
    OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Bearer%20secret-otlp",
    OTEL_SERVICE_NAME: "edge",
  };
  const gateway = await serve(["--upstream", primary.url, "--fallback", backup.url], { cwd, env });
  const headers = { authorization: "Bearer secret-key", "x-failloud-caller": 'bot "1"\\' };
  await ask(gateway, CHAT, {}, { ...headers, traceparent: `00-${TRACE}-${PARENT}-01` });
  const failed = afterTool("Error: connect ECONNREFUSED 10.0.0.1:443");
  await ask(gateway, CHAT, failed, headers);
  const call2 = { id: "call_2", name: "get_time", arguments: "{}" };
  const nextRound = [assistant("", call2), { role: "tool", tool: call2.name, call: call2, text: "It is noon." }];
  await ask(gateway, CHAT, { ...failed, turns: [...failed.turns, ...nextRound] }, headers);
  await ask(gateway, CHAT, { model: "odd" }, headers);
  await ask(gateway, CHAT, { ...failed, model: "secret-key" }, headers);
  await send(gateway, { path: "/v1/completions", body: "{}" });

  await expect.poll(() => gateway.get("/metrics")).toContain("failloud_ledger_queued_records 0");
  const metrics = await gateway.get("/metrics");
  expect(metrics.split("\n")).toEqual(
    expect.arrayContaining([
      'failloud_requests_total{model="small",outcome="fell-back"} 1',
      'failloud_requests_total{model="small",outcome="answered"} 2',
      'failloud_caller_requests_total{caller="bot \\"1\\"\\\\",outcome="answered"} 3',
      'failloud_findings_total{rule="tool-failure",severity="warning"} 2',
      'failloud_tool_failures_total{kind="declared-error",tool="get_weather"} 1',
      `failloud_fallbacks_total{upstream="${backup.url}"} 2`,
      'failloud_refusals_total{code="quotes"} 1',
      "failloud_unjudged_requests_total 2",
      'failloud_request_duration_seconds_bucket{le="+Inf"} 6',
      "failloud_ledger_up 1",
    ]),
  );

  const { stderr } = await gateway.stop();
  expect(collector.requests[0]).toMatchObject({
    path: "/otlp/v1/traces",
    headers: { "content-type": "application/json", authorization: "Bearer secret-otlp" },
  });
  expect(attributesOf(collector.taken[0].resourceSpans[0].resource)).toEqual({ "service.name": "edge" });
  const [call, first, second] = spansIn(collector.taken).filter(({ traceId }) => traceId === TRACE);
  expect(call).toMatchObject({ parentSpanId: PARENT, kind: 2, spanId: expect.stringMatching(/^[\da-f]{16}$/) });
  expect(first).toMatchObject({ parentSpanId: call.spanId, kind: 3, name: "chat small", status: { code: 2 } });
  expect([attributesOf(first)["error.type"], call.status, second.status]).toEqual(["empty-reply", {}, {}]);
  expect(attributesOf(first.events[0])).toMatchObject({ "failloud.rule": "empty-reply" });
  expect(attributesOf(second)).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "small",
    "gen_ai.usage.output_tokens": expect.stringMatching(/^[1-9]/),
    "server.port": new URL(backup.url).port,
    "failloud.fallback": true,
  });
  expect(call.startTimeUnixNano).toMatch(/^\d{19}$/);
  expect(gateway.logged("call")[0]).toMatchObject({ traceId: TRACE, id: attributesOf(call)["failloud.call.id"] });
  expect(stderr + metrics + JSON.stringify(collector.taken)).not.toMatch(/secret|Oslo|Mild|cannot tell|10\.0\.0\.1/);
});

it("metrics stay bounded under any number of names, and unknown models take no place", async () => {
  const metrics = new CallMetrics();
  for (let index = 0; index < 2000; index++) {
    const name = `${index}${"x".repeat(500)}`;
    metrics.recordResult({ tool: name, outcome: "doubtful", kind: "empty" });
    metrics.record({
      ...RECORD,
      caller: name,
      model: name,
      refusal: index < 100 ? "unknown-model" : undefined,
    });
  }
  const lines = (await metrics.registry.metrics()).split("\n");
  for (const label of ["model", "caller", "tool"]) {
    expect(lines.filter((line) => line.includes(`${label}="`))).toHaveLength(51);
  }
  expect(lines).toContain('failloud_requests_total{model="(other)",outcome="answered"} 1950');
  expect(lines.filter((line) => line.includes('model="'))[1]).toMatch(/model="100x{96}…"/);
});

it.each(["text", "json"] as const)("a %s log line cannot drive the terminal", (format) => {
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => error.mockRestore());
  createLog(format)("info", "call", "a\u001b[2J\u009b\u202e\nb");
  expect(error.mock.lastCall?.[0]).toMatch(/^[ -~\uFFFD]+$/);
});

describe("the OpenTelemetry variables", () => {
  const BASE = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://c.example/a/" };

  it.each([
    [{}, undefined, ""],
    [BASE, "http://c.example/a/v1/traces", ""],
    [{ ...BASE, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "https://t.example" }, "https://t.example/", ""],
    [{ ...BASE, OTEL_SDK_DISABLED: "TRUE" }, undefined, ""],
    [{ ...BASE, OTEL_TRACES_EXPORTER: "none" }, undefined, ""],
    [{ ...BASE, OTEL_TRACES_EXPORTER: "zipkin" }, undefined, "the only exporter is otlp"],
    [
      { ...BASE, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" },
      undefined,
      "No traces are exported: failloud does not speak grpc",
    ],
    [{ ...BASE, OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf" }, "http://c.example/a/v1/traces", "sent as http/json"],
    [{ ...BASE, OTEL_TRACES_SAMPLER: "xray" }, "http://c.example/a/v1/traces", "parentbased_always_on is used"],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "c.example:4318" }, undefined, "starts with http://"],
  ])("%j", (env, url, warning) => {
    const warn = vi.fn();
    expect(traceSettings(env, warn)?.endpoint.url.href).toBe(url);
    expect(warn.mock.calls.flat()).toEqual(warning ? [expect.stringContaining(warning)] : []);
  });

  it.each([
    [{}, "01", 1],
    [{}, "00", 0],
    [{ OTEL_TRACES_SAMPLER: "always_on" }, "00", 1],
    [{ OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.5" }, "01", 0],
    [{ OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.6" }, "00", 1],
  ])("%j and the flags %s give %i spans", (env, flags, count) => {
    const { sampler } = traceSettings({ ...BASE, ...env }, vi.fn());
    expect(spansOf({ ...RECORD, traceparent: `00-${TRACE}-${PARENT}-${flags}` }, sampler)).toHaveLength(count);
  });
});

it.each([`ff-${TRACE}-${PARENT}-01`, `00-${"0".repeat(32)}-${PARENT}-01`, `00-${TRACE}-${PARENT}-01-x`, "x"])(
  "the traceparent %s starts a new trace",
  (header) => expect(parseTraceparent(header)).toBeUndefined(),
);

describe("the span exporter", () => {
  function exporterTo({ url }, env = {}) {
    const [sender, log] = [createSender(), vi.fn()];
    onTestFinished(sender.close);
    return {
      log,
      exporter: createSpanExporter(traceSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: url, ...env }, log), sender.send, log),
    };
  }

  it("tries again after a 503, and bounds its queue meanwhile", async () => {
    const collector = await receiver(503);
    const { exporter, log } = exporterTo(collector);
    for (let count = 0; count < 8200; count++) exporter.record(RECORD);
    await expect.poll(() => log.mock.calls[0]?.[2]).toContain("status 503");
    collector.status = 200;
    await expect.poll(() => collector.taken.length).toBeGreaterThan(0);
    await exporter.close();
    expect([new Set(spansIn(collector.taken).map(({ spanId }) => spanId)).size, exporter.lost()]).toEqual([8192, 8]);
  });

  it.each([
    [400, "{}", 2],
    [503, "{}", 2],
    [200, '{"partialSuccess":{"rejectedSpans":"1"}}', 1],
  ])("counts what is lost to %i %s", async (status, body, lost) => {
    const collector = await server(raw(status, body));
    const { exporter, log } = exporterTo(collector, { OTEL_EXPORTER_OTLP_COMPRESSION: "gzip" });
    exporter.record(RECORD);
    exporter.record(RECORD);
    await exporter.close();
    expect([exporter.lost(), log.mock.lastCall?.[2]]).toEqual([lost, expect.stringContaining("could not be exported")]);
    expect(spansIn([JSON.parse(String(gunzipSync(collector.requests[0].body)))])).toHaveLength(2);
  });
});
