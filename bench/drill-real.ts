// Drills the demo agent on a real model: npm run bench:drill-real -- URL MODEL [drill flags]
// Its one tool call is scripted, so that a model too small to call tools can be measured, and so that a
// slow one spends its time on what is measured: every answer, corrected ones included, is the model's own.
import { respond } from "../src/guard/http.ts";
import { runChild } from "../src/guard/run/child.ts";
import { startSalesApi } from "../src/verify/demo/sales-api.ts";
import { startScriptedModel } from "../src/verify/scenarios/scripted-model.ts";

const MOST_TOKENS = 80;
const [url, model, ...flags] = process.argv.slice(2);
if (!url || !model) throw new Error("Usage: npm run bench:drill-real -- URL MODEL [drill flags]");

const front = await startScriptedModel(({ request, body: { tools: _, ...body }, signal }) => {
  if (!request.turns.some((turn) => turn.role === "tool")) return { calls: [{ name: "get_sales" }] };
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
const sales = await startSalesApi();
const agent = [process.execPath, "dist/verify/demo/agent.js"];
const drill = [process.execPath, "dist/cli/main.js", "drill", "--upstream", front.url, ...flags, "--", ...agent];
process.exitCode = await runChild(drill, { ...process.env, SALES_URL: sales.url, MODEL: model });
await Promise.all([front.close(), sales.close()]);
