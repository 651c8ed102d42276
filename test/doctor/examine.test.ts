import { describe, expect, it } from "vitest";
import { examineHop } from "../../src/commands/doctor/examine.ts";
import type { Hop } from "../../src/commands/doctor/http.ts";
import type { ProbeId } from "../../src/commands/doctor/probes/list.ts";
import { replyOf, type Script } from "../../src/harness/scripted-model.ts";
import { APIS } from "../../src/wire/dialects.ts";
import { at, model } from "../support/gateway.ts";
import { never, raw, server } from "../support/traffic.ts";
import { competent, doctor, MODEL, modelServer, refusal, sending, serverScript, weak } from "./support.ts";

const healthy = serverScript();

async function examine(script: Script, probes?: ProbeId[], hop: Partial<Hop> = {}) {
  const started = await model(script);
  const result = await examineHop(
    { ...at(started), model: MODEL, ...hop },
    { probes, contextTokens: 1000, ...sending() },
  );
  expect(result.probes).not.toEqual([]);
  const notPassed = result.probes.filter(({ verdict }) => verdict !== "pass");
  return { ...result, notPassed, calls: started.calls };
}

describe.each(APIS)("a server that speaks only %s", (api) => {
  const only =
    (script: Script): Script =>
    (call) =>
      call.dialect.api === api ? script(call) : raw(404, `Cannot POST ${call.path}`);

  it("is detected, gets its key in its own header, and passes", async () => {
    const result = await examine(only(healthy), undefined, { key: "k-1" });
    expect(result).toMatchObject({ api, notPassed: [] });
    const header = { "anthropic-messages": "x-api-key", gemini: "x-goog-api-key" }[api as string] ?? "authorization";
    expect(result.calls.at(-1)?.headers[header]).toContain("k-1");
  });

  it("is caught dropping tools behind a weak model", async () => {
    const drops = only((call) => serverScript(weak)({ ...call, request: { ...call.request, tools: [] } }));
    expect((await examine(drops, ["tools"])).probes).toMatchObject([{ verdict: "fail", rule: "tools-dropped" }]);
  });

  it("names a missing model", async () => {
    const { probes } = await examine(only(healthy), ["reach", "model", "tools"], { model: "large" });
    expect(probes.map(({ verdict }) => verdict)).toEqual(["pass", "fail", "inconclusive"]);
  });
});

it.each(["", "/", "/v1", "/v1/", "/v1/chat/completions"])("takes a URL that ends in '%s'", async (end) => {
  const { url, calls } = await modelServer();
  expect((await doctor([url + end], { probes: ["reach"] })).items).toMatchObject([{ id: url + end, verdict: "pass" }]);
  expect(calls.map(({ path }) => path)).toEqual(["/v1/chat/completions"]);
});

it("probes tools alone in two small requests, and adds up their counts", async () => {
  const { calls, inputTokens, probes } = await examine(healthy, ["tools"]);
  expect(probes).toMatchObject([{ probe: "tools", verdict: "pass" }]);
  expect(calls).toHaveLength(2);
  expect(inputTokens).toBe(calls.reduce((sum, { request }) => sum + (replyOf("", request).inputTokens ?? 0), 0));
  expect(inputTokens).toBeLessThan(200);
});

it("passes a model that calls only when forced, once counts show that tools arrive unforced", async () => {
  const reluctant = serverScript((request) => (request.toolChoice === "required" ? competent : weak)(request));
  expect((await examine(reluctant, ["tools"])).notPassed).toEqual([]);
});

it("suits a reasoning model behind an alias", async () => {
  const { notPassed, calls } = await examine((call) => {
    const { body, request } = call;
    if ("max_tokens" in body) return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.");
    if ("temperature" in body) return refusal(400, "Unsupported parameter: 'temperature'.");
    const cap = request.maxTokens ?? 0;
    return cap < 1000 && request.model === MODEL ? { finish: "length", outputTokens: cap } : healthy(call);
  });
  expect(notPassed).toEqual([]);
  expect(calls.filter(({ body }) => "max_tokens" in body)).toHaveLength(1);
});

it("gives no more room to a weak model whose rambling the tool parser holds back", async () => {
  const rambles = serverScript((request) => (request.tools?.length ? { finish: "length" } : weak(request)));
  const { calls } = await examine(rambles, ["tools"]);
  expect(Math.max(...calls.map(({ request }) => request.maxTokens ?? Infinity))).toBe(128);
});

it("sends a call's signed blocks back in the second turn", async () => {
  const signed = { type: "thinking", thinking: "Hm.", signature: "c2lnbmVk" };
  const script: Script = (call) => {
    const { request, dialect } = call;
    const isSecond = request.turns.some(({ role }) => role === "tool");
    if (isSecond && !call.raw.includes(signed.signature)) return refusal(400, "The thinking block is missing.");
    const body = dialect.writeReply(replyOf(competent(request), request), MODEL);
    return raw(200, JSON.stringify({ ...body, content: [signed, ...(body.content as unknown[])] }));
  };
  expect((await examine(script, ["tool-result", "second-turn"], { api: "anthropic-messages" })).notPassed).toEqual([]);
});

it("does not blame a server for refusing a call that its model never made", async () => {
  const script: Script = (call) =>
    call.request.turns.some(({ role }) => role === "tool") ? refusal(400, "No signature.") : serverScript(weak)(call);
  expect((await examine(script, ["tool-result"])).probes).toMatchObject([{ verdict: "inconclusive" }]);
});

it("reports a small window that is refused with a real error as a warning", async () => {
  const script: Script = (call) =>
    call.raw.length > 3500 ? refusal(400, "Maximum context length exceeded.") : healthy(call);
  expect((await examine(script, ["context"])).probes).toMatchObject([
    { verdict: "pass", rule: "request-refused", message: expect.stringMatching(/1000 tokens is refused.*about 500/) },
  ]);
});

it("cannot judge errors on a server that answers anything", async () => {
  const answers = raw(200, JSON.stringify({ choices: [{ message: { content: "Hello." }, finish_reason: "stop" }] }));
  const { items } = await doctor([(await server(answers)).url], { probes: ["errors"] });
  expect(items).toMatchObject([{ verdict: "inconclusive", findings: [] }]);
});

it("rides out a busy moment", async () => {
  let seen = 0;
  const { notPassed } = await examine((call) => (++seen === 2 ? refusal(503, "Busy.") : healthy(call)), ["tools"]);
  expect(notPassed).toEqual([]);
});

it("does not take a web page for a model", async () => {
  const { items } = await doctor([(await server(raw(200, "<html>Sign in</html>"))).url]);
  expect(items[0]?.findings).toMatchObject([{ rule: "upstream-unreachable", kind: "reach" }]);
});

it("gives up on a hop that never answers, and rejects only on an abort", async () => {
  const hop = { ...at(await model(never)), model: MODEL };
  const { probes } = await examineHop(hop, { ...sending(), timeout: 0.1, probes: ["reach"] });
  expect(probes).toMatchObject([{ verdict: "fail", rule: "upstream-unreachable" }]);
  await expect(examineHop(hop, { ...sending(), signal: AbortSignal.abort(new Error("stop")) })).rejects.toThrow("stop");
});
