// The agent returned a failure flag, its caller printed the summary regardless, and no metric moved.
// That such a caller does not compile is shown in ../library.test.ts.
import { describe, expect, it } from "vitest";
import { runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { callThenSay, SALES_TOOL, salesTool } from "../support/library.ts";
import { ERROR_PAGE, json, type Page, page, webSite } from "../support/web-site.ts";

const SUMMARY = "Sales in May were 48,200 euros.";

async function carelessCaller(dashboard: Page) {
  const site = await webSite({ "/sales": dashboard });
  const upstream = await model(callThenSay(SUMMARY));
  const counted: string[] = [];
  const result = await runAgent({
    model: { url: upstream.url, name: "small" },
    prompt: "Summarize the sales of May.",
    tools: [salesTool(() => fetch(`${site.url}/sales`))],
    guard: { onFinding: ({ rule, kind }) => counted.push(`${rule} ${kind}`) },
  });
  return { printed: result.text, result, counted, requests: upstream.calls.map(({ request }) => request) };
}

describe("a failure flag that nobody reads", () => {
  it("leaves no summary to print, and raises a finding", async () => {
    const { printed, result, counted, requests } = await carelessCaller(page(ERROR_PAGE, 500));
    expect(printed).toBeUndefined();
    expect(result).toMatchObject({ ok: false, reason: "tool-failed" });
    expect(counted).toEqual(["tool-failure error-page"]);
    expect(requests).toHaveLength(1);
  });

  it("does not come up once the dashboard works", async () => {
    const { printed, counted, requests } = await carelessCaller(json({ euros: 48200 }));
    expect(printed).toBe(SUMMARY);
    expect(counted).toEqual([]);
    expect(requests).toMatchObject([{ tools: [SALES_TOOL] }, { tools: [SALES_TOOL] }]);
    expect(requests[1].turns.at(-1).text).toBe('{"euros":48200}');
  });
});
