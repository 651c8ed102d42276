import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { applyDiff } from "../agents/apply-diff.ts";
import { drill } from "./support.ts";

const AGENT = `import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";

await generateText({ model: openai.chat("small"), prompt: "Hello" });
const execute = async () => (await fetch(process.env.SALES_URL)).text();
const tools = { get_sales: tool({ inputSchema: jsonSchema({ type: "object", properties: {} }), execute }) };
const result = streamText({
  model: openai.chat("small"),
  prompt: "How were sales?",
  tools,
  stopWhen: stepCountIs(5),
});
const text = await result.text;
console.log(text);
`;

function drillOf(source: string) {
  const ours = new URL("../../dist/index.js", import.meta.url);
  const resolved = source.replace(
    /from "(.*)"/g,
    (_, name) => `from "${name === "failloud" ? ours : pathToFileURL(createRequire(import.meta.url).resolve(name))}"`,
  );
  return drill({ files: { "agent.mjs": resolved } });
}

it("prints a fix that holds for an agent that uses both generateText and streamText", async () => {
  const { outcomes, report } = await drillOf(AGENT);
  expect(outcomes).toEqual(["fabricated"]);
  expect((await drillOf(applyDiff(AGENT, report.repair.diff))).outcomes).toEqual(["halted"]);
});
