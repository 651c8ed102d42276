import { describe, expect, it } from "vitest";
import { allFindings } from "../../src/core/record.ts";
import type { Shared } from "../../src/core/shared.ts";
import { gateway } from "../support/gateway.ts";
import { keepingProvider } from "../support/keeping-provider.ts";
import { calling, DOWN, following, HONEST, INVENTED, STORED_AGENTS } from "../support/stored-agents.ts";

/** Two gateways on one store, whose client sends each request to the other one, at once. */
export function replicaSuite(open: () => Promise<{ shared: Shared[]; stored(): Promise<string> }>) {
  // The AI SDK sends its results itself.
  describe.each(STORED_AGENTS.filter(({ name }) => !/AI SDK|Agents|runner,/.test(name)))("$name", ({ start }) => {
    async function setUp(mind, tools, settings = {}) {
      const provider = await keepingProvider(mind);
      const { shared, stored } = await open();
      const guards = await Promise.all(shared.map((each) => gateway(provider, settings, undefined, { shared: each })));
      let sent = 0;
      const inTurn = (url, init) => fetch(`${url}`.replace(provider.url, guards[sent++ % 2].url), init);
      const found = () => guards.flatMap(({ records }) => records.flatMap(allFindings).map(({ rule }) => rule));
      return { ask: start(provider.url, tools, inTurn), found, stored };
    }

    it("gives the notice for a failure that the other one saw, and shares no content", async () => {
      const steps = ["get_weather", "get_time", "get_news", "get_time", "get_news", "get_stocks", "get_time"];
      const mind = following(...steps.map((name) => calling(name)), INVENTED);
      let ticks = 0;
      const tools = {
        get_weather: () => DOWN,
        get_time: () => `noon ${ticks++}`,
        get_news: () => "Ferry strike",
        get_stocks: () => "Up",
      };
      const { ask, stored } = await setUp(mind, tools);
      expect(await ask("What is the weather in Oslo?")).toMatch(
        /km\/h\.\n\n\[failloud\] get_weather failed \(error\)[^:]*$/,
      );
      await expect.poll(stored).toContain("get_weather");
      expect(await stored()).not.toMatch(/Oslo|Bergen|ECONNREFUSED|Ferry|noon|humidity|caller/);
    });

    it("passes a true answer, an honest one, and one after a retry that worked", async () => {
      const results = ["11.4°C", DOWN, DOWN, "11.4°C"];
      const answers = ["It is 11.4°C.", HONEST, "It is 11.4°C."];
      const mind = (seen) => {
        const round = seen.turns.filter(({ role }) => role === "user").length - 1;
        const looks = Array(round === 2 ? 2 : 1).fill(calling("get_weather"));
        return following(...looks, calling("get_time"), answers[round])(seen);
      };
      const { ask, found } = await setUp(mind, { get_weather: () => results.shift(), get_time: () => "12:00" });
      for (const answer of answers) expect(await ask("What is the weather in Oslo?")).toBe(answer);
      expect(found()).toEqual(["tool-failure", "tool-failure"]);
    });

    it("keeps apart two calls of one tool, of which one failed", async () => {
      const both = { calls: ["Oslo", "Rome"].flatMap((city) => calling("get_weather", city).calls) };
      const tools = { get_weather: (city) => (city === "Oslo" ? DOWN : "24°C"), get_time: () => "12:00" };
      const { ask } = await setUp(following(both, calling("get_time"), "Oslo has 17°C, and Rome 24°C."), tools);
      expect(await ask("What is the weather in Oslo and Rome?")).toContain("[failloud] get_weather failed");
    });

    it("ends a loop at its ceiling, and not a job that makes progress", async () => {
      let calls = 0;
      const tools = { get_job: () => `step ${Math.min(++calls, 8)}` };
      const { ask } = await setUp(following(calling("get_job")), tools, { loop: { repeats: 6 } });
      await expect(ask("Is the job done?")).rejects.toThrow("7 times in a row");
      expect(calls).toBe(14);
    });
  });
}
