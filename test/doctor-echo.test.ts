import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { define } from "../src/cli/doctor.ts";
import { echo } from "../src/commands/doctor/echo/echo.ts";
import type { EchoReport } from "../src/commands/doctor/echo/types.ts";
import { echoView } from "../src/commands/doctor/echo/view.ts";
import { createSender } from "../src/http/client.ts";
import { collect, endToEnd, type HeaderMap } from "../src/http/message.ts";
import { listen } from "../src/http/server.ts";
import { renderReport } from "../src/report/render.ts";
import { APIS, type Api, DIALECTS, dialectAt } from "../src/wire/dialects.ts";
import { joinFrames } from "../src/wire/frames.ts";
import { readStreamedReply, readWholeReply } from "../src/wire/read-reply.ts";
import { renderReply } from "../src/wire/write-reply.ts";
import { startFailloud } from "./support/cli.ts";
import { freePort } from "./support/free-port.ts";
import { runCommand } from "./support/in-process.ts";
import { serve } from "./support/serve.ts";
import { raw, send, server } from "./support/traffic.ts";

const KEY = "upstream0key0of0no0known0form";

interface Request {
  path: string;
  headers: HeaderMap;
  text: string;
}
interface Response {
  status: number;
  headers: HeaderMap;
  text: string;
  /** Sent in place of the text, where that cannot hold them. */
  bytes: Buffer;
  isDropped: boolean;
}
/** What a proxy does with one request. `forward` calls its upstream. */
type Behaviour = (request: Request, forward: (request: Request) => Promise<Response>) => Promise<Response>;

const relay: Behaviour = (request, forward) => forward(request);
const onRequest =
  (change: (body, request: Request) => unknown): Behaviour =>
  (request, forward) => {
    const body = JSON.parse(request.text);
    change(body, request);
    return forward({ ...request, text: JSON.stringify(body) });
  };
const onResponse =
  (change: (response: Response) => Partial<Response> | false): Behaviour =>
  async (request, forward) => {
    const response = await forward(request);
    return { ...response, ...change(response) };
  };
const replacing = (pattern: RegExp, text: string) =>
  onResponse((response) => ({ text: response.text.replace(pattern, text) }));

async function examine(behaviour: Behaviour, api?: Api) {
  let upstream = "";
  const forward = ({ path, headers, text }: Request) => send({ url: upstream }, { path, headers, body: text });
  const proxy = await listen(createServer(), {}, async ({ path, headers, body }, outgoing) => {
    const request = { path, headers: endToEnd(headers, "content-length"), text: String(await collect(body)) };
    const response = await behaviour(request, forward);
    const bytes = response.headers["content-type"]?.includes("eventstream")
      ? response.bytes
      : Buffer.from(response.text);
    outgoing.start(response.status, endToEnd(response.headers, "content-length"));
    await outgoing.write(response.headers["content-encoding"] ? gzipSync(bytes) : bytes);
    if (response.isDropped) outgoing.abort();
    else outgoing.end();
  });
  const sender = createSender();
  onTestFinished(async () => void (await Promise.all([sender.close(), proxy.close()])));
  const onListening = (url: string) => {
    upstream = url;
  };
  return echo({ url: new URL(proxy.url), model: "small", api }, { send: sender.send, waitSeconds: 0, onListening });
}

const distinct = (texts: string[]) => [...new Set(texts)].sort();
const findingsOf = ({ items }: EchoReport) =>
  distinct(items.flatMap(({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`)));
const changesOf = ({ items }: EchoReport, id?: string) =>
  distinct(
    items
      .filter((item) => !id || item.id === id)
      .flatMap(({ changes }) => changes.map(({ direction, change, path }) => `${direction} ${change} ${path}`)),
  );

describe.each(APIS)("in %s", (api) => {
  it("a faithful relay passes, with no change at all", async () => {
    const report = await examine(relay, api);
    expect(report).toMatchObject({ verdict: "pass", api, upstreamApi: api });
    expect(report.items.map(({ arrivals }) => arrivals)).toEqual(Array(17).fill(1));
    expect([findingsOf(report), changesOf(report)]).toEqual([[], []]);
  });

  it("dropped tools fail", async () => {
    const field = api === "bedrock-converse" ? "toolConfig" : "tools";
    const report = await examine(
      onRequest((body) => delete body[field]),
      api,
    );
    expect(findingsOf(report)).toContain("error tools-dropped");
    expect(changesOf(report, "tools")).toEqual([`request dropped ${field}`]);
  });

  it("an ending that the proxy makes up fails", async () => {
    const ending = DIALECTS[api].writeStream({ ...readWholeReply(DIALECTS[api], {}), finish: "stop" }, "small", []);
    const report = await examine(
      onResponse(
        ({ text, bytes, isDropped }) =>
          isDropped && { text: text + ending.join(""), bytes: joinFrames([bytes, ...ending]), isDropped: false },
      ),
      api,
    );
    expect(findingsOf(report)).toEqual(["error invented-ending"]);
  });
});

const APOLOGY = JSON.stringify({
  choices: [{ message: { role: "assistant", content: "Sorry." }, finish_reason: "stop" }],
});
const ROUNDED = "warning integer-rounded";

it.each<[string, Behaviour, string[], string?, Api?]>([
  ["parses and writes JSON", onRequest(() => {}), []],
  [
    "does so where arguments are objects",
    onRequest(() => {}),
    [ROUNDED],
    "request rewritten messages[1].content[1].input.number",
    "anthropic-messages",
  ],
  [
    "compresses",
    onResponse(({ headers, isDropped }) => !isDropped && { headers: { ...headers, "content-encoding": "gzip" } }),
    [],
  ],
  ["renames the model", onRequest((body) => Object.assign(body, { model: "large" })), [], "request rewritten model"],
  [
    "drops an unknown field",
    onRequest((body) => delete body.tools?.[0].echo_field),
    [],
    "request dropped tools[0].echo_field",
  ],
  [
    "drops cache_control",
    onRequest((body) => delete body.messages[0].cache_control),
    ["warning field-lost"],
    "request dropped messages[0].cache_control",
  ],
  [
    "drops the system prompt",
    onRequest((body) => body.messages.shift()),
    ["error system-prompt-lost", "warning field-lost"],
    "request dropped messages[0]",
  ],
  ["drops tool_choice", onRequest((body) => delete body.tool_choice), ["error tool-choice-lost"]],
  [
    "drops tools in the second turn",
    onRequest((body) => body.messages.length > 2 && delete body.tools),
    ["error tools-dropped"],
  ],
  [
    "flattens schemas",
    onRequest((body) => delete body.tools?.[0].function.parameters.properties.filter.properties),
    ["error tool-schema-changed"],
    "request dropped tools[0].function.parameters.properties.filter.properties",
  ],
  [
    "drops earlier calls",
    onRequest((body) => delete body.messages[2]?.tool_calls),
    ["error history-lost", "error tool-result-lost"],
  ],
  ["drops the ids of results", onRequest((body) => delete body.messages[3]?.tool_call_id), ["error tool-result-lost"]],
  [
    "drops the version header",
    onRequest((_, { headers }) => delete headers["anthropic-version"]),
    ["error header-lost", ROUNDED],
    "request dropped anthropic-version",
    "anthropic-messages",
  ],
  [
    "drops calls from replies",
    replacing(/"tool_calls":/g, '"x":'),
    ["error tool-calls-lost"],
    "reply dropped choices[0].delta.tool_calls",
  ],
  ["drops the ids of calls", replacing(/"id":"call_\w+",/g, ""), ["error tool-calls-lost"]],
  [
    "always says stop",
    replacing(/(?<="finish_reason":")\w+/g, "stop"),
    ["error finish-rewritten", "warning finish-rewritten"],
    "reply rewritten choices[0].finish_reason",
  ],
  ["drops usage", replacing(/,"usage":\{[^}]*\}/g, ""), ["warning usage-lost"], "reply dropped usage"],
  ["garbles text", replacing(/東京/g, "??"), ["error reply-lost"]],
  ["drops event names", replacing(/^event: .*\n/gm, ""), ["error reply-lost"], undefined, "anthropic-messages"],
  [
    "apologises under 200",
    onResponse(({ status }) => status > 200 && { status: 200, text: APOLOGY }),
    ["error error-in-success"],
    "reply rewritten status",
  ],
  [
    "makes every error a 500",
    onResponse(({ status }) => status > 200 && { status: 500, text: "{}" }),
    ["warning error-message-lost", "warning status-rewritten"],
  ],
  ["makes every error a 400", onResponse(({ status }) => status > 200 && { status: 400 }), ["error status-rewritten"]],
  [
    "drops retry-after",
    onResponse(({ headers }) => ({ headers: { ...headers, "retry-after": undefined } })),
    ["warning header-lost"],
    "reply dropped retry-after",
  ],
  ["ends a broken stream cleanly", onResponse(() => ({ isDropped: false })), ["warning broken-stream"]],
  [
    "adds [DONE] to a broken stream",
    onResponse(({ text, isDropped }) => isDropped && { text: `${text}data: [DONE]\n\n` }),
    ["error invented-ending"],
  ],
  ["swallows an error in a stream", replacing(/^data: \{"error".*/m, ""), ["error error-in-success"]],
])("a proxy that %s", async (_, behaviour, findings, change, api) => {
  const report = await examine(behaviour, api);
  expect(findingsOf(report)).toEqual(findings);
  expect(report.verdict).toBe(findings.some((finding) => finding.startsWith("error")) ? "fail" : "pass");
  if (change) expect(changesOf(report)).toContain(change);
});

it("a message that is put in front is one change", async () => {
  const report = await examine(onRequest((body) => body.messages.unshift({ role: "system", content: "Be kind." })));
  expect(changesOf(report, "tool-results")).toEqual(["request added messages[0]"]);
  expect(report.verdict).toBe("pass");
});

function translatingTo(api: Api, amend = (request) => request): Behaviour {
  return async ({ path, text }, forward) => {
    const [from, to] = [dialectAt(path), DIALECTS[api]];
    const request = from.readRequest(JSON.parse(text), path);
    const written = to.writeRequest(amend(request));
    const headers = { "anthropic-version": "2023-06-01" };
    const response = await forward({ path: written.path, headers, text: JSON.stringify(written.body) });
    if (response.status !== 200) return response;
    const reply = request.stream
      ? readStreamedReply(to, to.framing(written.path), [response.bytes])
      : readWholeReply(to, response.text);
    if (!reply.finish) return { ...response, text: "", bytes: Buffer.alloc(0), isDropped: true };
    const calls = reply.calls.map((call, index) => ({ ...call, id: call.id ?? `call_${index}` }));
    return {
      ...response,
      headers: { ...response.headers, "content-type": request.stream ? "text/event-stream" : "application/json" },
      text: renderReply(from, request, { ...reply, calls, finishReason: undefined }).frames.join(""),
    };
  };
}

it.each(APIS.slice(1))("a translation to %s is judged by meaning", async (api) => {
  const report = await examine(translatingTo(api));
  expect(report).toMatchObject({ verdict: "pass", api: "openai-chat", upstreamApi: api });
  expect(changesOf(report, "tool-results").filter((change) => /messages|tools|choices/.test(change))).toEqual([]);
  expect(changesOf(report, "options")).toContain("request dropped temperature");

  const lossy = await examine(translatingTo(api, (request) => ({ ...request, tools: [] })));
  expect(findingsOf(lossy)).toContain("error tools-dropped");
});

it("never shows the proxy's key, wherever it travels, and fails a proxy that hands it out", async () => {
  const report = await examine(async (request, forward) => {
    const text = request.text.replace('"echo-user"', `"${KEY}"`).replace(/^\{/, `{"${KEY}":1,"api_key":"${KEY}",`);
    const headers = { ...request.headers, authorization: `Bearer ${KEY}`, "x-echo-header": KEY };
    const response = await forward({ path: `${request.path}?key=${KEY}`, headers, text });
    return { ...response, headers: { ...response.headers, "x-request-id": KEY } };
  });
  expect(JSON.stringify(report) + renderReport(report, echoView)).not.toContain(KEY);
  expect(changesOf(report)).toEqual(expect.arrayContaining(["request added authorization", "request rewritten user"]));
  expect(findingsOf(report)).toContain("error key-exposed");
});

it("finds the dialect, counts retries, and turns other people's requests away", async () => {
  const strangers: number[] = [];
  const report = await examine(async (request, forward) => {
    if (request.path !== "/api/chat") return { status: 404, headers: {}, text: "", isDropped: false };
    strangers.push((await forward({ ...request, text: '{"messages":[{"role":"user","content":"Hi"}]}' })).status);
    const response = await forward(request);
    return response.status === 503 ? forward(request) : response;
  });
  expect(report).toMatchObject({ verdict: "pass", api: "ollama-chat" });
  expect(report.items.filter(({ arrivals }) => arrivals !== 1)).toMatchObject([{ id: "status-503", arrivals: 2 }]);
  expect(new Set(strangers)).toEqual(new Set([503]));
});

it("a request that the proxy refuses by itself is inconclusive", async () => {
  const refusal = { status: 400, headers: {}, text: KEY, isDropped: false };
  const report = await examine(async (request, forward) =>
    request.text.includes("echo_field") ? refusal : forward(request),
  );
  expect(report.verdict).toBe("inconclusive");
  expect(report.items.filter(({ verdict }) => verdict !== "pass")).toMatchObject([
    { id: "unknown-fields", arrivals: 0, reason: expect.stringContaining("never reached us") },
  ]);
});

describe("the command", () => {
  it("waits for the proxy, and passes our own gateway in observe mode", async () => {
    const port = String(await freePort());
    const doctor = startFailloud(["doctor", `http://127.0.0.1:${port}`, "--model", "small", "--echo"]);
    const upstream = await vi.waitUntil(() => /upstream at (\S+)/.exec(doctor.output.stderr)?.[1], 30_000);
    await serve(["--mode", "observe", "--upstream", upstream, "--port", port]);
    const { status, stdout } = await doctor.done;
    expect(stdout).toContain("PASS  17 checks: 0 failed, 0 inconclusive, 17 passed");
    expect(stdout).not.toMatch(/warning|dropped |rewritten/);
    expect(status).toBe(0);
  });

  it("is inconclusive when the proxy answers from elsewhere", async () => {
    const proxy = await server(raw(200, APOLOGY));
    const args = ["doctor", proxy.url, "--model", "m", "--echo", "--timeout", "1", "--json"];
    const { status, stdout } = await runCommand(define, args);
    expect(JSON.parse(stdout)).toMatchObject({ items: [], reason: expect.stringContaining("Another upstream") });
    expect(status).toBe(3);
  });

  it("refuses a chain", async () => {
    const { url } = await server();
    const { status, stderr } = await runCommand(define, ["doctor", url, url, "--model", "m", "--echo"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("takes one URL")]);
  });
});
