// A broad handler turned each crash of a tool into a short string, and the model answered from memory.
import { lintCatches } from "../support/lint.ts";

lintCatches("swallowed-error", {
  "ai-sdk.ts": `
  import { tool } from "ai";
  import { z } from "zod";
  import { radar } from "./radar.js";

  export const trends = tool({
    description: "Traffic trends for a country",
    inputSchema: z.object({ country: z.string() }),
    async execute({ country }) {
      try {
        return await radar.trends(country);
      } catch (error) {
-       return "Radar error: internal error";
+       throw new Error("Radar failed", { cause: error });
      }
    },
  });`,
  "mcp-server.ts": `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { z } from "zod";
  import { outages } from "./radar.js";

  const server = new McpServer({ name: "radar", version: "1.0.0" });

  server.registerTool("outages", { description: "Outages in a country", inputSchema: { country: z.string() } }, async ({ country }) => {
    try {
      return { content: [{ type: "text", text: JSON.stringify(await outages(country)) }] };
    } catch (error: unknown) {
      console.error(error);
-     return { content: [{ type: "text", text: "No data available" }] };
+     return { isError: true, content: [{ type: "text", text: String(error) }] };
    }
  });`,
  "langchain-promise.js": `
  const { tool } = require("@langchain/core/tools");
  const { z } = require("zod");
  const radar = require("./radar");

- exports.outages = tool(({ country }) => radar.outages(country).catch(() => []), {
+ exports.outages = tool(({ country }) => radar.outages(country), {
    name: "outages",
    description: "Outages in a country",
    schema: z.object({ country: z.string() }),
  });`,
  "own-dispatcher.js": `
  import OpenAI from "openai";
  import { handlers, tools } from "./tools.js";

  const openai = new OpenAI();

  async function runTool(call) {
    try {
      return JSON.stringify(await handlers[call.function.name](JSON.parse(call.function.arguments)));
-   } catch {
-     return "internal error";
+   } catch (cause) {
+     throw new Error(call.function.name + " failed", { cause });
    }
  }

  export async function answer(messages) {
    for (let turn = 0; turn < 8; turn++) {
      const { message } = (await openai.chat.completions.create({ model: "gpt-4o", messages, tools })).choices[0];
      if (!message.tool_calls) return message.content;
      messages.push(message);
      for (const call of message.tool_calls) {
        messages.push({ role: "tool", tool_call_id: call.id, content: await runTool(call) });
      }
    }
    throw new Error("No answer in 8 turns");
  }`,
  "agents_function_tool.py": `
  import logging
  from agents import function_tool
  from radar import fetch_trends

  @function_tool
  def trends(country: str) -> str:
      """Traffic trends for a country."""
      try:
          return fetch_trends(country)
      except Exception:
          logging.exception("radar failed")
-         return "Radar error: internal error"
+         raise`,
  "crewai_class.py": `
  from crewai.tools import BaseTool
  import radar

  class OutageTool(BaseTool):
      name: str = "outages"
      description: str = "Outages in a country."

      def _run(self, country: str) -> list:
          try:
              return radar.outages(country)
-         except:
+         except radar.NoOutages:
              return []`,
  "prism-tool.php": `
  <?php
  use Prism\\Prism\\Facades\\Tool;

  $trends = Tool::as('trends')
      ->for('Traffic trends for a country')
      ->withStringParameter('country', 'An ISO country code')
      ->using(function (string $country): string {
          try {
              return Radar::trends($country);
          } catch (\\Throwable $e) {
-             return 'Radar error: internal error';
+             throw new RuntimeException('Radar failed', previous: $e);
          }
      });`,
  "mcp-attribute.php": `
  <?php
  use Mcp\\Capability\\Attribute\\McpTool;

  class RadarTools
  {
      #[McpTool(name: 'outages', description: 'Outages in a country')]
      public function outages(string $country): array
      {
          try {
              return $this->radar->outages($country);
          } catch (Exception $e) {
              error_log($e->getMessage());
-             return [];
+             throw $e;
          }
      }
  }`,
});
