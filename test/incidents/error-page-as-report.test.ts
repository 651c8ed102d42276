// A dashboard answered 500. The agent pasted the body into a prompt, and the model summarised it as a sales report.
import OpenAI from "openai";
import { expect, it } from "vitest";
import { checked, guardedFetch, inspect } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { ERROR_PAGE, failureOf, json, page, webSite } from "../support/web-site.ts";

const SALES = { revenue: 48200, growthPercent: 12.5 };
const REPORT = "Revenue was $48,200 this week, up 12.5%.";

async function setUp(served, fetchModel?) {
  const dashboard = await webSite({ "/": served });
  const { url, calls } = await model(() => REPORT);
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", fetch: fetchModel });
  const getSales = () => fetch(dashboard.url);
  async function summarise(data) {
    const messages = [{ role: "user", content: `Summarise this sales data:\n\n${data}` }];
    const { choices } = await client.chat.completions.create({ model: "m", messages });
    return [...messages, choices[0].message];
  }
  return {
    calls,
    broken: async () => summarise(await (await getSales()).text()),
    repaired: async () => summarise(JSON.stringify(await checked(getSales)())),
  };
}

it("the rules find the pasted error page and the report made from it", async () => {
  const messages = await (await setUp(page(ERROR_PAGE, 500))).broken();
  expect(messages[1].content).toBe(REPORT);
  expect(inspect({ messages })).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ rule: "tool-failure", kind: "error-page" }),
      expect.objectContaining({ rule: "masked-failure", severity: "error" }),
    ]),
  );
});

it("guardedFetch turns that report into an error", async () => {
  await expect((await setUp(page(ERROR_PAGE, 500), guardedFetch())).broken()).rejects.toThrow("masked-failure");
});

it("checked stops the error page before any model sees it", async () => {
  const { repaired, calls } = await setUp(page(ERROR_PAGE, 500));
  expect(await failureOf(repaired())).toMatchObject({ kind: "error-page", tool: "getSales", cause: ERROR_PAGE });
  expect(calls).toEqual([]);
});

it("a working dashboard is left alone", async () => {
  const { repaired, calls } = await setUp(json(SALES), guardedFetch());
  const messages = await repaired();
  expect([messages[1].content, inspect({ messages })]).toEqual([REPORT, []]);
  expect(calls.map(({ request }) => request.turns[0].text)).toEqual([expect.stringContaining(JSON.stringify(SALES))]);
});
