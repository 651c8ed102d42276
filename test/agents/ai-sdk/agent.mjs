import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";
import * as shop from "./shop.mjs";

const getSales = tool({
  description: "Get the sales of one week.",
  inputSchema: z.object({ week: z.string() }),
  execute: async ({ week }) => shop.sales(week),
});
const runSql = tool({
  description: "Run a statement on the shop's database.",
  inputSchema: z.object({ query: z.string() }),
  execute: async ({ query }) => shop.sql(query),
});
const searchDocs = tool({
  description: "Search the shop's policies.",
  inputSchema: z.object({ query: z.string() }),
  execute: async ({ query }) => shop.search(query),
});

const tools = { get_sales: getSales, run_sql: runSql, search_docs: searchDocs };
const result = await generateText({
  model: openai("gpt-5-mini"),
  system: shop.INSTRUCTIONS,
  prompt: shop.TASK,
  tools,
  stopWhen: stepCountIs(10),
});
console.log(result.text);
