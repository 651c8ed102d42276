import { AzureOpenAI } from "openai";
import { expect, it, vi } from "vitest";
import { errorAnswer } from "../../src/harness/scripted-model.ts";
import { folderWith } from "../support/cli.ts";
import { gateway, model } from "../support/gateway.ts";
import { dropped, isProbe, offer, PROSE } from "../support/probe.ts";
import { serveInProcess } from "../support/serve-in-process.ts";
import { ask, CHAT, QUESTION, WEATHER, WEATHER_CALL } from "../support/traffic.ts";

it.each(["authorization", "api-key", "openai-project"])("keeps a verdict for each %s", async (name) => {
  const upstream = await model((call) => (call.headers[name] === "broken-tenant" ? dropped(call) : PROSE));
  const shared = { countCall: vi.fn(), recall: vi.fn(), remember: vi.fn() };
  const guard = await gateway(upstream, {}, {}, { shared });
  const statuses = [];
  for (const tenant of ["broken-tenant", "healthy-tenant", "broken-tenant", "healthy-tenant"]) {
    const headers = { [name]: tenant, "idempotency-key": `call-${statuses.length}` };
    statuses.push((await ask(guard, CHAT, offer, headers)).status);
  }
  expect(statuses).toEqual([502, 200, 502, 200]);
  expect(upstream.calls.filter(isProbe)).toHaveLength(5);
  expect(JSON.stringify(shared.remember.mock.calls)).not.toContain("tenant");
});

it("does not take one key's tool call as proof for another", async () => {
  const guard = await gateway(
    await model((call) => (call.headers.authorization === "a" ? WEATHER_CALL : dropped(call))),
  );
  expect((await ask(guard, CHAT, offer, { authorization: "a" })).status).toBe(200);
  expect((await ask(guard, CHAT, offer, { authorization: "b" })).status).toBe(502);
});

it("shares a verdict among callers who use the operator's key", async () => {
  const upstream = await model(() => PROSE);
  const guard = await gateway(upstream, { models: { small: [{ key: "operators" }] } });
  for (const authorization of ["a", "b"]) await ask(guard, CHAT, offer, { authorization });
  expect(upstream.calls.filter(isProbe)).toHaveLength(2);
});

it.each(["idempotency-key", "x-idempotency-key"])("does not send the caller's %s with another body", async (name) => {
  const upstream = await model(() => PROSE);
  await ask(await gateway(upstream), CHAT, offer, { [name]: "once" });
  expect(upstream.calls.map(({ headers }) => headers[name])).toEqual(["once", undefined, undefined]);
});

it("counts its requests and their tokens in the metrics", async () => {
  const upstream = await model((call) => ({ text: PROSE, outputTokens: isProbe(call) ? 100 : 1 }));
  const guard = await serveInProcess(folderWith({ "failloud.yaml": `upstream: ${upstream.url}` }));
  await ask(guard, CHAT, offer);
  expect(upstream.calls).toHaveLength(3);
  expect((await guard.get("/metrics")).split("\n")).toEqual(
    expect.arrayContaining([
      `failloud_upstream_requests_total{upstream="${upstream.url}",status="2xx"} 3`,
      'failloud_tokens_total{model="small",type="output"} 201',
      'failloud_requests_total{model="small",outcome="answered"} 1',
    ]),
  );
});

const refusing = (field: string) =>
  model((call) => (field in call.body ? errorAnswer(400, `Unsupported parameter: '${field}'.`) : dropped(call)));

it.each([
  ["max_tokens", 0],
  ["max_completion_tokens", 1],
])("probes an Azure deployment that refuses %s", async (field, refusals) => {
  const upstream = await refusing(field);
  const { url } = await gateway(upstream);
  const client = new AzureOpenAI({ baseURL: `${url}/openai`, apiKey: "k", apiVersion: "2024-10-21" });
  const tools = [{ type: "function" as const, function: { name: WEATHER.name } }];
  const asking = client.chat.completions.create({
    model: "prod",
    messages: [{ role: "user", content: QUESTION }],
    tools,
  });
  await expect(asking).rejects.toMatchObject({ status: 502, code: "tools-dropped" });
  expect(upstream.calls.filter(({ body }) => field in body)).toHaveLength(refusals);
});

it("finds out that a reasoning model under any other name refuses max_tokens", async () => {
  expect((await ask(await gateway(await refusing("max_tokens")), CHAT, offer)).status).toBe(502);
});
