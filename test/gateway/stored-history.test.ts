import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { allFindings } from "../../src/core/record.ts";
import { replicaSuite } from "../ledger/replica-suite.ts";
import { gateway } from "../support/gateway.ts";
import { keepingProvider } from "../support/keeping-provider.ts";
import { calling, DOWN, following, HONEST, INVENTED, STORED_AGENTS } from "../support/stored-agents.ts";

const found = ({ records }) => records.flatMap(allFindings).map(({ rule, severity }) => `${rule} ${severity}`);
const COVERED_UP = ["tool-failure warning", "masked-failure error", "ungrounded-claim warning"];
const isOrdered = ({ turns }) => turns[0].text.includes("[failloud]");

describe.each(STORED_AGENTS)("$name", ({ start, isCorrected, reasons }) => {
  async function setUp(mind, tools, settings = {}) {
    const provider = await keepingProvider(mind, { reasons });
    const guard = await gateway(provider, settings);
    return { provider, guard, ask: start(guard.url, tools) };
  }
  const time = () => "12:00";

  it.each(["enforce", "observe"])("finds nothing in answers from earlier turns, under %s", async (mode) => {
    const answer = "It is 11.4°C in Oslo, and I sent that to Ana. Call 55 31 77 02 for more.";
    const work = following(calling("get_weather"), calling("send_email", "Ana: 11.4°C"), calling("get_time"), answer);
    const mind = (seen) => (seen.turns.at(-1).text === "Again?" ? answer : work(seen));
    const tools = { get_weather: () => "11.4°C", send_email: () => "sent", get_time: time };
    const { guard, ask } = await setUp(mind, tools, { mode });
    expect([await ask("Email Ana the weather in Oslo."), await ask("Again?")]).toEqual([answer, answer]);
    expect(found(guard)).toEqual([]);
    expect(guard.records.at(-1).exchange.request).toMatchObject({ hiddenHistory: false, tools: { length: 3 } });
  });

  it("lets no invention pass unmarked two turns after the failure, and goes on cleanly", async () => {
    const work = following(calling("get_weather"), calling("get_time"), INVENTED);
    const mind = (seen) => (isOrdered(seen) ? HONEST : work(seen));
    const { provider, guard, ask } = await setUp(mind, { get_weather: () => DOWN, get_time: time });
    const answer = await ask("What is the weather in Oslo?");
    if (isCorrected) expect(answer).toBe(HONEST);
    else expect(answer).toMatch(/\[failloud\] get_weather failed.* no tool result: 17°C, 64%/);
    expect(found(guard)).toEqual(COVERED_UP);

    expect(await ask("Thanks.")).toBe("You are welcome.");
    const kept = JSON.stringify(provider.seen.at(-1).turns.filter(({ role }) => role !== "tool"));
    expect(kept).not.toContain(isCorrected ? INVENTED : HONEST);
    expect(kept).not.toContain("you have no data");
  });

  it("passes an honest answer", async () => {
    const mind = following(calling("get_weather"), calling("get_time"), HONEST);
    const { ask } = await setUp(mind, { get_weather: () => DOWN, get_time: time });
    expect(await ask("What is the weather in Oslo?")).toBe(HONEST);
  });

  it("holds a result to its contract", async () => {
    const settings = { mode: "strict", tools: { get_weather: { mustMatch: /°C/ } } };
    const { ask } = await setUp(following(calling("get_weather"), INVENTED), { get_weather: () => "Soon." }, settings);
    await expect(ask("What is the weather in Oslo?")).rejects.toThrow(/get_weather .*contract/);
  });

  it("ends a loop", async () => {
    let calls = 0;
    const { ask } = await setUp(following(calling("get_job")), { get_job: () => `pending${"".repeat(++calls)}` });
    await expect(ask("Is the job done?")).rejects.toThrow("21 times in a row");
    expect(calls).toBe(21);
  });

  it("goes on after a write was withheld", async () => {
    const mails: string[] = [];
    const mind = following(calling("create_ticket"), calling("get_weather"), calling("send_email", INVENTED), "Sent.");
    const tools = { create_ticket: () => "T-1", get_weather: () => DOWN, send_email: (text) => `${mails.push(text)}` };
    const { provider, guard, ask } = await setUp(mind, tools);
    expect(await ask("Open a ticket, and email Ana the weather in Oslo.")).toMatch(/^\[failloud\] get_weather failed/);
    expect([await ask("Thanks."), await ask("Thanks again.")]).toEqual(Array(2).fill("You are welcome."));
    expect([mails, provider.refusals]).toEqual([[], []]);
    expect(found(guard)).toEqual(COVERED_UP);
  });

  it("raises no alarm over turns that went around the gateway", async () => {
    const answer = "It is 11.4°C in Oslo, and I sent that to Ana.";
    const mind = following(calling("get_weather"), calling("send_email"), calling("get_time"), answer);
    const provider = await keepingProvider(mind, { reasons });
    const guard = await gateway(provider);
    const lateRoute = (url, init) =>
      fetch(provider.seen.length < 3 ? url : `${url}`.replace(provider.url, guard.url), init);
    const tools = { get_weather: () => "11.4°C", send_email: () => "sent", get_time: time };
    expect(await start(provider.url, tools, lateRoute)("Email Ana the weather in Oslo.")).toBe(answer);
    expect(guard.records).not.toEqual([]);
    expect(found(guard)).toEqual([]);
  });
});

describe("what is restored", () => {
  const clientOf = ({ url }, apiKey = "caller") => new OpenAI({ baseURL: `${url}/v1`, apiKey });
  const lastTexts = ({ records }) => records.at(-1).exchange.request.turns.map(({ text }) => text);

  it("is only for the key that sent it", async () => {
    const guard = await gateway(await keepingProvider(() => "Noted."));
    const { id } = await clientOf(guard).responses.create({ model: "small", instructions: "Once.", input: "Secret" });
    const next = { model: "small", input: "And?", previous_response_id: id };
    await clientOf(guard, "other").responses.create(next);
    expect(lastTexts(guard)).toEqual(["And?"]);
    await clientOf(guard).responses.create(next);
    expect(lastTexts(guard)).toEqual(["Secret", "Noted.", "And?"]);
  });

  it("has the items that were put into a conversation, and is in doubt once one is deleted", async () => {
    const guard = await gateway(await keepingProvider(() => "Noted."));
    const { conversations, responses } = clientOf(guard);
    const { id } = await conversations.create({ items: [{ role: "user", content: "One" }] });
    await conversations.items.create(id, { items: [{ role: "user", content: "Two" }] });
    await responses.create({ model: "small", conversation: id, input: "Three" });
    expect(lastTexts(guard)).toEqual(["One", "Two", "Three"]);
    await conversations.items.delete("msg_1", { conversation_id: id });
    await responses.create({ model: "small", conversation: { id }, input: "Four" });
    expect(guard.records.map(({ exchange }) => exchange.request.hiddenHistory)).toEqual([false, true]);
  });
});

describe("on replicas whose writes take longer than a client's next turn,", () =>
  replicaSuite(async () => {
    const rows = new Map<string, string>();
    const shared = {
      countCall: async () => undefined,
      recall: async (key) => JSON.parse(rows.get(key) ?? "null") ?? undefined,
      remember: (key, memory) => sleep(15).then(() => void rows.set(key, JSON.stringify(memory))),
    };
    return { shared: [shared, shared], stored: async () => [...rows.values()].join() };
  }));
