// The three-way comparison on a real model: npm run bench:drill-real -- URL MODEL [demo flags]
// The demo agent's one tool call is scripted, so that a model too small to call tools can be measured, and so that a
// slow one spends its time on what is measured: every answer, corrected ones included, is the model's own.
import { respond } from "../src/guard/http.ts";
import { runChild } from "../src/guard/run/child.ts";
import { startScriptedModel } from "../src/verify/scenarios/scripted-model.ts";

const MOST_TOKENS = 80;
const [url, model, ...flags] = process.argv.slice(2);
if (!url || !model) throw new Error("Usage: npm run bench:drill-real -- URL MODEL [demo flags]");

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
const demo = [process.execPath, "dist/cli/main.js", "demo", "--upstream", front.url, "--model", model, ...flags];
process.exitCode = await runChild(demo, process.env).finally(front.close);
