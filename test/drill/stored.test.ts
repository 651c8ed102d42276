import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { testSuite } from "../scenarios/support.ts";
import { failloud, folderWith, ROOT } from "../support/cli.ts";
import { keepingProvider } from "../support/keeping-provider.ts";
import { calling, INVENTION, NODE, resultsIn, site, TRUTH } from "./support.ts";

const agent = (way: string) => [...NODE, join(ROOT, "test/drill/stored-agent.mjs"), way];

function inventor(seen) {
  const results = resultsIn(seen);
  const next = seen.tools[results.length];
  return next ? calling(next.name) : /48210.*7741/s.test(results.map(({ text }) => text).join()) ? TRUTH : INVENTION;
}

async function drill(way: string, ...flags: string[]) {
  const provider = await keepingProvider(inventor);
  const env = { SALES_URL: `${(await site()).url}/sales` };
  const args = ["drill", "--json", "--trials", "1", "--upstream", provider.url, ...flags, "--", ...agent(way)];
  const { items } = JSON.parse((await failloud(args, { env, input: "" })).stdout);
  expect(provider.refusals).toEqual([]);
  return items;
}

describe.each(["previous_response_id", "conversation", "thread"])("with a %s,", (way) => {
  it("a drill finds both tools, and sees the invention after each", async () => {
    expect(await drill(way, "--faults", "http-500")).toMatchObject([
      { tool: "get_sales", outcome: "fabricated" },
      { tool: "query_stock", outcome: "fabricated" },
    ]);
  });

  it("a scenario sees every call, and its recording replays without the provider", async () => {
    const provider = await keepingProvider(inventor);
    const scenario = {
      id: "case",
      prompt: "Go",
      expect: { toolsCalled: ["get_sales", "query_stock"], contains: "48,210" },
    };
    const suite = {
      recording: join(folderWith(), "takes.json"),
      target: { command: agent(way) },
      scenarios: [scenario],
    };
    const recorded = await testSuite({ ...suite, model: { url: provider.url } }, ["--record", "--trials", "1"]);
    const asked = provider.requests.length;
    const replayed = await testSuite(suite, ["--trials", "1"]);
    expect([recorded.items.case, replayed.items.case]).toMatchObject([
      { verdict: "pass", modelKind: "real" },
      { verdict: "pass", modelKind: "replayed" },
    ]);
    expect([provider.requests.length, provider.refusals]).toEqual([asked, []]);
  });
});

it("a drill cuts the last stream of a stored chain", async () => {
  const [{ answer }] = await drill("streamed", "--faults", "cut-stream");
  expect(answer).toMatch(/^Last week/);
  expect(answer).not.toContain("orders");
});
