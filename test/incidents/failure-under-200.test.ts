// A JSON error, a login page or nothing at all came under status 200, while a 204 or a 206 can be a real success.
import { expect, it } from "vitest";
import { z } from "zod";
import { checked, inspect, runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { json, LOGIN_PAGE, page, webSite } from "../support/web-site.ts";

const Sales = z.object({ revenue: z.number() });
const FAILURES = [
  ["error-envelope", json({ error: { message: "database unavailable" } })],
  ["login-wall", page(LOGIN_PAGE)],
  ["empty", page("")],
];

async function run(served, contract) {
  const site = await webSite({ "/": served });
  const { url, calls } = await model(({ request }) =>
    request.turns.at(-1).role === "tool" ? "Here is the summary." : { calls: [{ name: "get_sales" }] },
  );
  const execute = () => fetch(site.url);
  const tool = { name: "get_sales", description: "This week's sales", parameters: { type: "object" }, execute };
  const result = await runAgent({
    model: { url, name: "m" },
    prompt: "How are sales?",
    tools: [checked(tool, contract)],
  });
  return { result, calls };
}

it.each(FAILURES)("the rule finds %s where a check of the status finds nothing", async (kind, served) => {
  const response = await fetch((await webSite({ "/": served })).url);
  expect(response.ok).toBe(true);
  const call = { id: "1", type: "function", function: { name: "get_sales", arguments: "{}" } };
  const messages = [
    { role: "user", content: "How are sales?" },
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: await response.text() },
  ];
  expect(inspect({ messages })).toMatchObject([{ rule: "tool-failure", kind, tool: "get_sales" }]);
});

it.each([
  ...FAILURES,
  ["contract", json({ region: "north" })],
  ["contract", json({ revenue: 5 }, 206)],
  ["contract", page("", 204)],
])("the contract ends the run at %s (%#), and the model is not asked to explain it", async (kind, served) => {
  const { result, calls } = await run(served, { schema: Sales, statuses: [200] });
  expect(result).toMatchObject({ ok: false, reason: "tool-failed", error: { kind, tool: "get_sales" } });
  expect(calls).toHaveLength(1);
});

it.each([
  [200, json({ revenue: 5 }), { schema: Sales }, '{"revenue":5}'],
  [204, page("", 204), { statuses: [200, 204] }, "null"],
  [206, page("week,revenue\n1,5", 206, { "content-type": "text/csv" }), { statuses: [206] }, "week,revenue\n1,5"],
])("a real success under %i is left alone", async (_, served, contract, sent) => {
  const { result, calls } = await run(served, contract);
  expect(result).toMatchObject({ ok: true, findings: [] });
  expect(calls[1].request.turns.at(-1).text).toBe(sent);
  for (const { request } of calls) expect(request.tools).toMatchObject([{ description: "This week's sales" }]);
});
