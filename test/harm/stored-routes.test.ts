import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { configured } from "../support/cli.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { keepingProvider } from "../support/keeping-provider.ts";
import { serveInProcess } from "../support/serve-in-process.ts";
import { calling, DOWN, following, INVENTED, STORED_AGENTS } from "../support/stored-agents.ts";
import { ask, CHAT } from "../support/traffic.ts";

const clientOf = ({ url }, apiKey = "caller") => new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 });
const HI = { model: "small", input: "Hi" };

async function twoProviders() {
  const [primary, fallback] = [await keepingProvider(() => "Mild."), await keepingProvider(() => "Mild.")];
  return { primary, fallback, fallbacks: [{ ...at(fallback), key: "operator" }] };
}

describe("serve on SQLite, after a restart,", () => {
  it("knows whom the primary accepted, and which fallback holds a reply", async () => {
    const { primary, fallback } = await twoProviders();
    const cwd = configured({ upstream: primary.url, fallbacks: [{ url: fallback.url, key: "operator" }] });
    const first = await serveInProcess(cwd);
    await clientOf(first).responses.create(HI);
    primary.isDown = true;
    const { id } = await clientOf(first).responses.create(HI);
    await first.stop();

    const second = await serveInProcess(cwd);
    await clientOf(second).responses.create(HI);
    await expect(clientOf(second, "stranger").responses.create(HI)).rejects.toMatchObject({ status: 503 });
    primary.isDown = false;
    await clientOf(second).responses.create({ ...HI, previous_response_id: id });
    await clientOf(second).responses.cancel(id);
    expect([fallback.requests.length, primary.refusals]).toEqual([4, []]);
  });

  it.each([
    ["marks an answer over a failure from before it", INVENTED, /\[failloud\] get_weather failed/, []],
    ["goes on from a write that was withheld before it", calling("send_email", INVENTED), /^Sunny/, ["Email it."]],
  ])("%s", async (_, last, expected, before) => {
    const work = following(calling("create_ticket"), calling("get_weather"), calling("get_time"), last);
    const provider = await keepingProvider((seen) =>
      seen.turns.at(-1).text === "Name a mood." ? "Sunny." : work(seen),
    );
    const cwd = configured({ upstream: provider.url });
    let guard = await serveInProcess(cwd);
    async function restarting(url, init) {
      if (provider.seen.length === 3 + before.length) guard = await guard.stop().then(() => serveInProcess(cwd));
      return fetch(`${url}`.replace(provider.url, guard.url), init);
    }
    const tools = {
      create_ticket: () => "T-1",
      get_weather: () => DOWN,
      get_time: () => "12:00",
      send_email: () => "",
    };
    const chat = STORED_AGENTS[0].start(provider.url, tools, restarting);
    const answer = await chat("Open a ticket, and email Ana the weather in Oslo.");
    expect(before.length > 0 ? await chat("Name a mood.") : answer).toMatch(expected);
  });
});

describe("a fallback's key, before the primary has judged the caller's,", () => {
  async function setUp(listening?: object) {
    const state = { isDown: true };
    const primary = await model(() => (state.isDown ? { status: 503, body: {} } : "Mild."));
    const fallback = await model(() => "Mild.");
    const guard = await gateway(primary, { fallbacks: [{ ...at(fallback), key: "operator" }] }, listening);
    return { state, fallback, guard, statusWith: async (headers) => (await ask(guard, CHAT, {}, headers)).status };
  }

  it("serves anyone while the primary has been down from the first call", async () => {
    const { statusWith } = await setUp();
    expect([await statusWith({ authorization: "Bearer any" }), await statusWith({})]).toEqual([200, 200]);
  });

  it("serves no stranger once the primary has judged a key", async () => {
    const { state, fallback, statusWith } = await setUp();
    state.isDown = false;
    await statusWith({ authorization: "Bearer known" });
    state.isDown = true;
    expect([await statusWith({ authorization: "Bearer any" }), await statusWith({})]).toEqual([503, 503]);
    expect(fallback.calls).toEqual([]);
  });

  it("serves a stranger who holds the gateway's token", async () => {
    const { state, statusWith } = await setUp({ token: "gateway-token" });
    const token = { "x-failloud-token": "gateway-token" };
    state.isDown = false;
    await statusWith({ ...token, authorization: "Bearer known" });
    state.isDown = true;
    expect(await statusWith({ ...token, authorization: "Bearer any" })).toBe(200);
  });

  it.each([
    ["serves anyone once the primary has needed no key", {}, 200],
    ["does not take a cookie for no key", { cookie: "session=1" }, 503],
  ])("%s", async (_, accepted, status) => {
    const { state, statusWith } = await setUp();
    state.isDown = false;
    await statusWith(accepted);
    state.isDown = true;
    expect(await statusWith({ authorization: "Bearer any" })).toBe(status);
  });
});

describe("a request about a stored reply", () => {
  it("goes to the fallback that made it, for its own caller alone", async () => {
    const { primary, fallback, fallbacks } = await twoProviders();
    const guard = await gateway(primary, { fallbacks });
    const { responses } = clientOf(guard);
    const ofPrimary = await responses.create(HI);
    primary.isDown = true;
    const { id } = await responses.create(HI);
    primary.isDown = false;

    await expect(clientOf(guard, "stranger").responses.delete(id)).rejects.toMatchObject({ status: 400 });
    await responses.retrieve(ofPrimary.id);
    await responses.retrieve(id);
    await responses.inputItems.list(id, { limit: 2 });
    await responses.cancel(id);
    await responses.delete(id);
    const lines = ["GET ID", "GET ID/input_items?limit=2", "POST ID/cancel", "DELETE ID"];
    expect(fallback.requests.slice(1)).toEqual(lines.map((line) => line.replace("ID", `/v1/responses/${id}`)));
  });

  it("goes to the start of the alias that made it", async () => {
    const { primary, fallback, fallbacks } = await twoProviders();
    const { responses } = clientOf(await gateway(primary, { models: { other: [{}], small: fallbacks } }));
    await responses.retrieve((await responses.create(HI)).id);
    expect([primary.requests.length, fallback.requests.length]).toEqual([0, 2]);
  });
});

it.each(STORED_AGENTS.filter(({ name }) => name.includes("conversation")))(
  "$name goes on after a broken call was kept back",
  async ({ start }) => {
    const provider = await keepingProvider(following(calling("no_such_tool")));
    const chat = start((await gateway(provider, { rules: { "unknown-tool": "error" } })).url, {
      get_time: () => "12:00",
    });
    await expect(chat("What time is it?")).rejects.toThrow("unknown-tool");
    expect([await chat("Thanks."), provider.refusals]).toEqual(["You are welcome.", []]);
  },
);
