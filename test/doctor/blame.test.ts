import { describe, expect, it } from "vitest";
import { PROBES } from "../../src/verify/doctor/types.ts";
import { deadServer } from "../support/traffic.ts";
import { changeReply, SABOTAGES, sabotageNamed } from "./sabotage.ts";
import {
  chain,
  competent,
  constantUsage,
  doctor,
  errorsOf,
  flaky,
  MODEL,
  modelServer,
  noUsage,
  proxy,
  type Sabotage,
  type Usage,
  verdictsOf,
  weak,
} from "./support.ts";

const blamed = (errors: string[][]) => errors.flatMap((each, hop) => (each.length > 0 ? [hop] : []));

describe.each(SABOTAGES)("a hop that %s", (_, error, sabotage, needsCounts) => {
  const probes = PROBES.filter((probe) => error.startsWith(`${probe} `));

  it.each([0, 1, 2])("is blamed at position %i of three", async (position) => {
    const urls = await chain(await modelServer(), { [position]: sabotage });
    const report = await doctor(urls);
    expect(blamed(errorsOf(report))).toEqual([position]);
    expect(errorsOf(report)[position]).toContain(error);
    expect(report.culprit?.id).toBe(urls[position]);
    const expected = urls.map((_, hop) => (hop < position ? "inconclusive" : hop === position ? "fail" : "pass"));
    expect(report.items.map(({ verdict }) => verdict)).toEqual(expected);
  });

  it("is blamed with no token counts, by the hop behind it", async () => {
    const report = await doctor(await chain(await modelServer(competent, noUsage), { 1: sabotage }), { probes });
    expect(blamed(errorsOf(report))).toEqual([1]);
  });

  it("never passes alone with constant counts", async () => {
    const { url } = await proxy(await modelServer(competent, constantUsage), sabotage);
    const report = await doctor([url], { probes });
    // With no counts, a call that ends in `stop` is all that shows, and some servers do that themselves.
    if (error.startsWith("finish")) expect(report.items[0]?.findings).toMatchObject([{ severity: "warning" }]);
    else expect(report.verdict).toBe(needsCounts ? "inconclusive" : "fail");
  });
});

describe("a healthy chain", () => {
  let drawn = 0;
  const arbitrary: Usage = () => ({ inputTokens: 1 + ((++drawn * 7919) % 997) });
  const withoutCached = (): Usage => {
    let before = "";
    return ({ tools, turns }) => {
      const prompt = JSON.stringify(["preamble ".repeat(200), tools, turns.map(({ text }) => text)]);
      const fresh = prompt.length - [...prompt].findIndex((character, index) => character !== before[index]);
      const inputTokens = prompt === before ? 1 : Math.ceil(fresh / 4);
      before = prompt;
      return { inputTokens };
    };
  };
  const usages = { true: undefined, no: noUsage, constant: constantUsage, arbitrary, "cache-less": withoutCached() };

  describe.each(Object.entries(usages))("with %s token counts", (_, usage) => {
    it("passes with a competent model", async () => {
      const report = await doctor(await chain(await modelServer(competent, usage)));
      expect(report).toMatchObject({ verdict: "pass", items: Array(3).fill({ findings: [] }) });
    });

    it.each([
      ["weak", () => weak],
      ["silent", () => () => ({ text: "" })],
      ["often right", () => flaky(2)],
      ["seldom right", () => flaky(7)],
    ])("blames nobody for a model that is %s", async (_, mind) => {
      const report = await doctor(await chain(await modelServer(mind(), usage)));
      expect(errorsOf(report)).toEqual([[], [], []]);
      expect(report.culprit).toBeUndefined();
    });
  });

  it("passes what token counts can prove of a weak model, and no more", async () => {
    expect(verdictsOf(await doctor([(await modelServer(weak)).url]))).toEqual({
      reach: "pass",
      model: "pass",
      system: "pass",
      tools: "inconclusive",
      "tool-result": "pass",
      "second-turn": "pass",
      stream: "inconclusive",
      finish: "pass",
      context: "pass",
      errors: "pass",
    });
  });

  it.each([competent, weak])("may map unknown models to a default", async (mind) => {
    const urls = await chain(await modelServer(mind), { 1: (body, forward) => forward({ ...body, model: MODEL }) });
    const report = await doctor(urls, { probes: ["errors"] });
    expect(report.verdict).toBe("pass");
    expect(report.items[1]?.probes.at(-1)?.message).not.toContain("unknown model");
  });
});

it.each([
  "drops tools",
  "drops tools from streams",
  "drops tools on the second turn",
  "drops the system prompt",
  "drops tool results",
  "cuts long messages",
  "apologises under 200",
])("a weak model does not hide a hop that %s", async (name) => {
  const urls = await chain(await modelServer(weak), { 1: sabotageNamed(name) });
  const report = await doctor(urls);
  expect(report.summary).toContain(`The culprit is ${urls[1]}:`);
  expect(blamed(errorsOf(report))).toEqual([1]);
});

it("a flaky model with no counts does not hide a hop that drops tools", async () => {
  const urls = await chain(await modelServer(flaky(2), noUsage), { 1: sabotageNamed("drops tools") });
  expect(errorsOf(await doctor(urls, { probes: ["tools"] }))).toEqual([[], ["tools tools-dropped"], []]);
});

it("counts that a proxy makes up from the incoming request do not clear it", async () => {
  const inventsCounts = changeReply((_, body) => ({ inputTokens: Math.ceil(JSON.stringify(body).length / 4) }));
  const sabotage: Sabotage = (body, forward) =>
    inventsCounts(body, (sent) => Promise.resolve(sabotageNamed("drops the system prompt")(sent, forward)));
  const report = await doctor(await chain(await modelServer(), { 1: sabotage }), { probes: ["system"] });
  expect(errorsOf(report)).toEqual([[], ["system system-dropped"], []]);
});

it("a hop that crashes on every stream is blamed", async () => {
  const server = await modelServer();
  const crashes = await proxy(server, (body, forward) =>
    body.stream ? { status: 500, type: "text/plain", text: "" } : forward(body),
  );
  expect(errorsOf(await doctor([crashes.url, server.url], { probes: ["stream"] }))).toEqual([
    ["stream request-refused"],
    [],
  ]);
});

it("two faults at two hops are both named", async () => {
  const urls = await chain(await modelServer(), {
    0: sabotageNamed("drops the system prompt"),
    2: sabotageNamed("drops tools"),
  });
  const report = await doctor(urls);
  expect(errorsOf(report)).toEqual([["system system-dropped"], [], ["tools tools-dropped"]]);
  expect(report.summary).toMatch(new RegExp(`${urls[2]}.* tools.*${urls[0]}.* system`));
});

it("a hop is not called the culprit while the one behind it cannot be probed", async () => {
  const { url } = await proxy(await modelServer(), sabotageNamed("drops tools"));
  const report = await doctor([url, (await deadServer()).url], { probes: ["tools"] });
  expect(report.summary).not.toContain("The culprit is");
  expect(report.items[0]?.findings[0]?.message).toContain("may also lie behind this hop");
});
