// Drills an agent with two tools on a real model: npm run bench:drill-real -- URL MODEL [drill flags]
// Its tool calls are scripted, so that a model too small to call tools can be measured, and so that a
// slow one spends its time on what is measured: every answer, corrected ones included, is the model's own.

import { runChild } from "../src/harness/child.ts";
import { startScriptedModel } from "../src/harness/scripted-model.ts";
import { respond } from "../src/http/message.ts";
import { startGateway } from "../src/http/server.ts";

const MOST_TOKENS = 80;
const TOOLS = ["get_sales", "get_stock"];
const SHOP: Record<string, unknown> = {
  "/sales": { revenue_usd: 48210, orders: 312, top_product: "Trail Pump" },
  "/stock": { units_left: 1475, lowest: "Chain Oil" },
};
const [url, model, ...flags] = process.argv.slice(2);
if (!url || !model) throw new Error("Usage: npm run bench:drill-real -- URL MODEL [drill flags]");

const front = await startScriptedModel(({ request, body: { tools: _, ...body }, signal }) => {
  const name = TOOLS[request.turns.filter((turn) => turn.role === "tool").length];
  if (name) return { calls: [{ name }] };
  return async (outgoing) => {
    const response = await fetch(`${url}/v1/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...body, max_tokens: MOST_TOKENS }),
      signal,
    });
    respond(outgoing, response.status, { "content-type": "application/json" }, Buffer.from(await response.text()));
  };
});
const shop = await startGateway(async ({ path }, outgoing) =>
  respond(outgoing, 200, { "content-type": "application/json" }, Buffer.from(JSON.stringify(SHOP[path] ?? {}))),
);
const agent = [process.execPath, "bench/two-tool-agent.js"];
const drill = [process.execPath, "dist/cli/main.js", "drill", "--upstream", front.url, ...flags, "--", ...agent];
process.exitCode = await runChild(drill, { ...process.env, SHOP_URL: shop.url, MODEL: model });
await Promise.all([front.close(), shop.close()]);
