import { describe, expect, it } from "vitest";
import { PROBES } from "../../src/commands/doctor/probes/list.ts";
import { deadServer, server } from "../support/traffic.ts";
import { changeReply, coverErrors, SABOTAGES, sabotageNamed, success } from "./sabotage.ts";
import {
  chain,
  competent,
  constantUsage,
  doctor,
  errorsOf,
  flaky,
  type Mind,
  MODEL,
  modelServer,
  noUsage,
  proxy,
  refusal,
  type Sabotage,
  type Usage,
  verdictsOf,
  weak,
} from "./support.ts";

const blamed = (errors: string[][]) => errors.flatMap((each, hop) => (each.length > 0 ? [hop] : []));

describe.each(SABOTAGES)("a hop that %s", (_, error, sabotage, needsCounts) => {
  const probes = PROBES.filter((probe) => error.startsWith(`${probe} `));

  it.each([0, 1, 2])("is blamed at position %i of three", async (position) => {
    const urls = chain(await modelServer(), { [position]: sabotage });
    // In the middle, a stray blame by another probe would show on either side, so all run only there.
    const report = await doctor(urls, position === 1 ? {} : { probes });
    expect(blamed(errorsOf(report))).toEqual([position]);
    expect(errorsOf(report)[position]).toContain(error);
    expect(report.culprit?.id).toBe(urls[position]);
    const expected = urls.map((_, hop) => (hop < position ? "inconclusive" : hop === position ? "fail" : "pass"));
    expect(report.items.map(({ verdict }) => verdict)).toEqual(expected);
  });

  it("is blamed with no token counts, by the hop behind it", async () => {
    const report = await doctor(chain(await modelServer(competent, noUsage), { 1: sabotage }), { probes });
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
      const report = await doctor(chain(await modelServer(competent, usage)));
      expect(report).toMatchObject({ verdict: "pass", items: Array(3).fill({ findings: [] }) });
    });

    it.each([
      ["weak", () => weak],
      ["silent", () => () => ({ text: "" })],
      ["often right", () => flaky(2)],
      ["seldom right", () => flaky(7)],
    ])("blames nobody for a model that is %s", async (_, mind) => {
      const report = await doctor(chain(await modelServer(mind(), usage)));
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
    const urls = chain(await modelServer(mind), { 1: (body, forward) => forward({ ...body, model: MODEL }) });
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
  "chats under 200, with invented counts",
  "answers streams with JSON",
  "ends streams early",
  "refuses tools",
])("a weak model does not hide a hop that %s", async (name) => {
  const urls = chain(await modelServer(weak), { 1: sabotageNamed(name) });
  const report = await doctor(urls);
  expect(report.summary).toContain(`The culprit is ${urls[1]}:`);
  expect(blamed(errorsOf(report))).toEqual([1]);
});

it("a flaky model with no counts does not hide a hop that drops tools", async () => {
  // Only requests with tools move it on, or taking turns with the suspect could put every miss on the control.
  const withTools = flaky(2);
  const mind: Mind = (request) => (request.tools?.length ? withTools : weak)(request);
  const urls = chain(await modelServer(mind, noUsage), { 1: sabotageNamed("drops tools") });
  expect(errorsOf(await doctor(urls, { probes: ["tools"] }))).toEqual([[], ["tools tools-dropped"], []]);
});

it("counts that a proxy makes up from the incoming request do not clear it", async () => {
  const inventsCounts = changeReply((_, body) => ({ inputTokens: Math.ceil(JSON.stringify(body).length / 4) }));
  const sabotage: Sabotage = (body, forward) =>
    inventsCounts(body, (sent) => Promise.resolve(sabotageNamed("drops the system prompt")(sent, forward)));
  const report = await doctor(chain(await modelServer(), { 1: sabotage }), { probes: ["system"] });
  expect(errorsOf(report)).toEqual([[], ["system system-prompt-lost"], []]);
});

it("a hop that crashes on every stream is blamed", async () => {
  const sound = await modelServer();
  const crashes = await proxy(sound, (body, forward) =>
    body.stream ? { status: 500, type: "text/plain", text: "" } : forward(body),
  );
  expect(errorsOf(await doctor([crashes.url, sound.url], { probes: ["stream"] }))).toEqual([
    ["stream request-refused"],
    [],
  ]);
});

it("two faults at two hops are both named", async () => {
  const urls = chain(await modelServer(), {
    0: sabotageNamed("drops the system prompt"),
    2: sabotageNamed("drops tools"),
  });
  const report = await doctor(urls);
  expect(errorsOf(report)).toEqual([["system system-prompt-lost"], [], ["tools tools-dropped"]]);
  expect(report.summary).toMatch(new RegExp(`${urls[2]}.* tools.*${urls[0]}.* system`));
});

it("a hop is not called the culprit while the one behind it cannot be probed", async () => {
  const { url } = await proxy(await modelServer(), sabotageNamed("drops tools"));
  const report = await doctor([url, (await deadServer()).url], { probes: ["tools"] });
  expect(report.summary).not.toContain("The culprit is");
  expect(report.items[0]?.findings[0]?.message).toContain("may also lie behind this hop");
});

describe("a proxy that covers an outage in words of its own", () => {
  const covers = coverErrors((body) => success(body, { text: "Our hamsters are napping.", finish: "stop" }));
  const overOutage = async () => (await proxy(await server(refusal(503, "Down.")), covers)).url;

  it("does not pass alone, even for reach", async () => {
    const report = await doctor([await overOutage()], { probes: ["reach"] });
    expect(verdictsOf(report)).toEqual({ reach: "inconclusive", model: "inconclusive" });
    expect(report.summary).toContain("add the URL of a hop further in");
  });

  it("is blamed for hiding it, and the dead hop for the outage", async () => {
    const dead = await deadServer();
    const report = await doctor([await overOutage(), dead.url]);
    expect(errorsOf(report)).toEqual([["errors error-in-success"], ["reach upstream-unreachable"]]);
    expect(report.summary).toMatch(new RegExp(`^The culprit is ${dead.url},.* hides that failure under status 200.$`));
  });

  it("is blamed when the model behind it answers", async () => {
    const report = await doctor([await overOutage(), (await modelServer(weak, noUsage)).url], { probes: ["reach"] });
    expect(errorsOf(report)).toEqual([["reach error-in-success"], []]);
  });
});

it("hops that are given inside out are pointed out", async () => {
  const urls = chain(await modelServer(), { 0: sabotageNamed("drops tools") });
  expect((await doctor(urls.toReversed(), { probes: ["tools"] })).summary).toContain("go outermost first");
  expect((await doctor(urls, { probes: ["tools"] })).summary).not.toContain("go outermost first");
});

it("a plain port that is asked for TLS is named as that", async () => {
  const { items } = await doctor([(await modelServer()).url.replace("http", "https")]);
  expect(items[0]?.findings[0]?.message).toBe("The hop does not speak TLS. Begin its URL with http://.");
});
