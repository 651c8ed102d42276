import { expect, it } from "vitest";
import { at, gateway, model } from "../support/gateway.ts";
import { ask, CHAT, raw, WAYS, WEATHER, WEATHER_CALL } from "../support/traffic.ts";

const TOOLS = { tools: [WEATHER] };
const failed = () => ({ works: false, time: Date.now(), message: "The model never gets the tools." });

/** A gateway whose canary says what `proofs` holds, by upstream and model. */
async function withCanary([primary, ...fallbacks], settings = {}, shared = undefined) {
  const proofs = new Map();
  const canary = (upstream, name) => proofs.get(`${upstream} ${name}`);
  const guard = await gateway(primary, { fallbacks: fallbacks.map(at), ...settings }, undefined, { shared, canary });
  return { ...guard, proofs };
}

it("skips an upstream for calls that offer it tools, for that model, in every dialect", async () => {
  const [primary, fallback] = await Promise.all([model(() => "Mild."), model(() => WEATHER_CALL)]);
  const guard = await withCanary([primary, fallback]);
  guard.proofs.set(`${primary.url} small`, failed());
  for (const way of WAYS) expect((await ask(guard, way, TOOLS)).reply.calls).toHaveLength(1);
  expect(primary.calls).toEqual([]);
  expect(guard.records[0]).toMatchObject({
    outcome: "fell-back",
    skipped: [{ upstream: primary.url, model: "small", reason: expect.stringContaining("never gets the tools") }],
    attempts: [{ upstream: fallback.url, isFallback: true }],
  });
  for (const request of [{}, { ...TOOLS, toolChoice: "none" }, { ...TOOLS, model: "large" }]) {
    expect((await ask(guard, CHAT, request)).reply.text).toBe("Mild.");
  }
});

it("goes past a first fallback that turns it away, as it would after the primary", async () => {
  const chain = await Promise.all([model(() => "Mild."), model(() => raw(401, "{}")), model(() => WEATHER_CALL)]);
  const guard = await withCanary(chain);
  guard.proofs.set(`${chain[0].url} small`, failed());
  const { headers } = await ask(guard, CHAT, TOOLS, { authorization: "Bearer for-the-primary" });
  expect(headers["x-failloud-upstream"]).toBe(chain[2].url);
  expect(chain[1].calls[0].headers.authorization).toBeUndefined();
});

it.each([
  ["enforce", 503, 0],
  ["observe", 200, 1],
])("with every upstream out, %s answers %i", async (mode, expected, calls) => {
  const primary = await model(() => "Mild.");
  const guard = await withCanary([primary], { mode });
  guard.proofs.set(`${primary.url} small`, failed());
  const { status, text } = await ask(guard, CHAT, TOOLS);
  expect([status, primary.calls.length]).toEqual([expected, calls]);
  if (status === 503) expect(text).toMatch(/no-working-upstream.*never gets the tools/);
});

it.each(["this process", "another replica"])("a pass overrules the loss that %s remembers", async (who) => {
  let dropsTools = true;
  const primary = await model(({ request }) => {
    if (dropsTools) request.tools = [];
    return "No tool is needed for that.";
  });
  const memories = new Map();
  const shared = { recall: async (key) => memories.get(key), remember: (key, memory) => memories.set(key, memory) };
  const first = await withCanary([primary], {}, shared);
  const guard = who === "this process" ? first : await withCanary([primary], {}, shared);
  const passedBefore = { works: true, time: Date.now() - 1, message: "" };
  first.proofs.set(`${primary.url} small`, passedBefore);
  expect((await ask(first, CHAT, TOOLS)).status).toBe(502);

  dropsTools = false;
  expect((await ask(first, CHAT, TOOLS)).status).toBe(502);
  expect((await ask(guard, CHAT, TOOLS)).status).toBe(502);
  // The loss may have been seen in this very millisecond.
  guard.proofs.set(`${primary.url} small`, { ...passedBefore, time: Date.now() + 1 });
  expect((await ask(guard, CHAT, TOOLS)).status).toBe(200);
});
