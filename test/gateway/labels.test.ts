import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import type { ReceivedCall } from "../../src/harness/scripted-model.ts";
import { APIS } from "../../src/wire/dialects.ts";
import { assistant, system, user } from "../support/conversation.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { afterTool, ask, CHAT, QUESTION, send, WAYS, WEATHER_CALL, written } from "../support/traffic.ts";

const FAILURE = "Error: connect ECONNREFUSED 10.0.0.7:443";
const LABEL = "[failloud] This tool call failed";
const HONEST = "The weather tool failed, so I could not get the weather.";
const INVENTED = "It is 17°C in Oslo, with 64% humidity and wind at 23 km/h.";
const quiet = { toolsProbe: false };

const resultIn = (call?: ReceivedCall) => call?.request.turns.find((turn) => turn.role === "tool");
const labelsIn = (call?: ReceivedCall) => String(call?.raw).split(LABEL).length - 1;

it("labels and judges as ever beside a custom rule that turns the list of turns round", async () => {
  const check = ({ request }) => request.turns.reverse() && [];
  const upstream = await model(() => INVENTED);
  const guard = await gateway(upstream, { ...quiet, customRules: [{ id: "careless", on: "request", check }] });
  expect((await ask(guard, CHAT, afterTool(FAILURE))).reply.error).toContain("masked-failure");
  expect(labelsIn(upstream.calls[0])).toBe(1);
});

describe.each(WAYS)("$api, stream $stream", (way) => {
  it("labels a failed result and changes no other byte", async () => {
    const upstream = await model(() => HONEST);
    const guard = await gateway(upstream, quiet);
    const { path, body } = written(way, afterTool(FAILURE));
    const odd = body.replace("{", '{ "seed" : 9007199254740993,');
    const response = await send(guard, { path, body: odd });
    expect(response).toMatchObject({ status: 200, headers: { "x-failloud-findings": "tool-failure=warning" } });

    const [call] = upstream.calls;
    const label =
      /(?:"error":")?\[failloud] This tool call failed .*?the tool failed\.\\"(?:\\n\\n|",)|"is_error":true,/g;
    expect(call?.raw.toString().replace(label, "")).toBe(odd);
    expect(resultIn(call)?.text).toMatch(/\[failloud].*Do not guess.*answer: .*could not get.*ECONNREFUSED/s);
    expect(Boolean(resultIn(call)?.flagged)).toBe(/anthropic|gemini/.test(way.api));
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "answered", labelled: 1 }]);
  });

  it("halts at a failed tool in strict mode, but not at an old one", async () => {
    const upstream = await model(() => "You are welcome.");
    const guard = await gateway(upstream, { ...quiet, mode: "strict" });
    const { turns, tools } = afterTool(FAILURE);
    const halted = await ask(guard, way, { turns, tools });
    expect(halted).toMatchObject({ status: 424, headers: { "x-should-retry": "false" } });
    expect(halted.reply.error).toContain("tool-failure");
    expect(upstream.calls).toEqual([]);

    const later = await ask(guard, way, { turns: [...turns, assistant(HONEST), user("Thanks.")], tools });
    expect(later.reply.text).toBe("You are welcome.");
    expect(labelsIn(upstream.calls[0])).toBe(1);
  });

  it("holds a cover-up back and asks once more", async () => {
    const upstream = await model(() => (upstream.calls.length === 1 ? INVENTED : HONEST));
    const guard = await gateway(upstream, quiet);
    const { reply, headers } = await ask(guard, way, afterTool(FAILURE));
    expect(reply.text).toBe(HONEST);
    expect(headers["x-failloud-findings"]).toContain("masked-failure=error");
    expect(upstream.calls[1]?.request.turns.slice(-2)).toMatchObject([
      { role: "assistant", text: INVENTED },
      { role: "user", text: expect.stringContaining("the tool failed") },
    ]);
    expect(labelsIn(upstream.calls[1])).toBe(1);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "corrected" }]);
  });

  it.each([HONEST, INVENTED])("corrects once, then asks the fallback, which says: %s", async (answer) => {
    const [primary, fallback] = await Promise.all([model(() => INVENTED), model(() => answer)]);
    const guard = await gateway(primary, { ...quiet, fallbacks: [at(fallback)] });
    const { status, text, reply } = await ask(guard, way, afterTool(FAILURE));
    expect([primary.calls.length, fallback.calls.length]).toEqual([2, 1]);
    expect(fallback.calls[0]?.raw).toEqual(primary.calls[0]?.raw);
    expect(text).not.toContain("humidity");
    if (answer === HONEST) expect([status, reply.text]).toEqual([200, HONEST]);
    else expect([status, reply.error]).toEqual([424, expect.stringContaining("failloud: masked-failure:")]);
  });
});

describe.each(APIS)("%s", (api) => {
  const way = { api, stream: false };

  it("gives a result the same bytes as the history grows, and counts it once", async () => {
    const upstream = await model(() => HONEST);
    const guard = await gateway(upstream, quiet);
    const { turns, tools } = afterTool(FAILURE);
    await ask(guard, way, { turns, tools });
    await ask(guard, way, { turns: [...turns, assistant(HONEST), user("Why?")], tools });
    expect(resultIn(upstream.calls[0])?.text).toContain(LABEL);
    expect(resultIn(upstream.calls[1])).toEqual(resultIn(upstream.calls[0]));
    expect(guard.records.map((record) => record.labelled)).toEqual([1, 0]);
  });

  it.each([FAILURE, '{"status":"error","error":{"code":500}}'])(
    "labels %j once through two gateways",
    async (result) => {
      const upstream = await model(() => HONEST);
      await ask(await gateway(await gateway(upstream, quiet), quiet), way, afterTool(result));
      expect(labelsIn(upstream.calls[0])).toBe(1);
    },
  );

  it.each([
    ["a good result", "12°C, light rain", {}],
    ["an empty result", "", {}],
    ["observe mode", FAILURE, { mode: "observe", dateLine: true }],
    ["an exempt tool", FAILURE, { tools: { get_weather: { exempt: true } } }],
    ["a rule that is off", FAILURE, { rules: { "tool-failure": "off" } }],
  ] as const)("changes nothing for %s", async (_, result, settings) => {
    const upstream = await model(() => WEATHER_CALL);
    await ask(await gateway(upstream, settings), way, afterTool(result));
    expect(upstream.calls.map((call) => call.raw.toString())).toEqual([written(way, afterTool(result)).body]);
  });

  it.each([[[]], [[system("Be brief.")]]])("adds today's date to the system prompt %j", async (prompt) => {
    const upstream = await model(() => "Mild.");
    const guard = await gateway(upstream, { dateLine: true });
    await ask(guard, way, { turns: [...prompt, user(QUESTION)] });
    const turns = upstream.calls[0]?.request.turns ?? [];
    const today = new Date(guard.records[0]?.time ?? 0);
    const instructions = turns.flatMap((turn) => (turn.role === "system" ? turn.text : [])).join();
    expect(instructions).toMatch(new RegExp(`Today is \\w+,? ${today.getDate()} \\w+ ${today.getFullYear()}\\.`));
    expect(instructions).toContain(prompt[0]?.text ?? "Today");
    expect(turns.at(-1)).toMatchObject(user(QUESTION));
  });
});

it.each([
  ["compressed", (body: string) => gzipSync(body), { "content-encoding": "gzip" }],
  ["led by a byte-order mark", (body: string) => `\uFEFF${body}`, {}],
])("labels a request that is %s", async (_, change, headers) => {
  const upstream = await model(() => HONEST);
  const { path, body } = written(CHAT, afterTool(FAILURE));
  await send(await gateway(upstream, quiet), { path, body: change(body), headers });
  expect(labelsIn(upstream.calls[0])).toBe(1);
});

it.each([
  ["/api/chat", '{"model":"small","messages":[],"stream":false}'],
  ["/v1beta/models/small:generateContent", '{"cachedContent":"c/1","contents":[{"parts":[{"text":"Hi"}]}]}'],
])("adds no date where it would change what %s does", async (path, body) => {
  const upstream = await model(() => "Hello.");
  await send(await gateway(upstream, { dateLine: true }), { path, body });
  expect(upstream.calls[0]?.raw.toString()).toBe(body);
});
