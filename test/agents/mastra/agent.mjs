import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";
import * as shop from "./shop.mjs";

const getSales = createTool({
  id: "get_sales",
  description: "Get the sales of one week.",
  inputSchema: z.object({ week: z.string() }),
  execute: async ({ week }) => shop.sales(week),
});
const runSql = createTool({
  id: "run_sql",
  description: "Run a statement on the shop's database.",
  inputSchema: z.object({ query: z.string() }),
  execute: async ({ query }) => shop.sql(query),
});
const searchDocs = createTool({
  id: "search_docs",
  description: "Search the shop's policies.",
  inputSchema: z.object({ query: z.string() }),
  execute: async ({ query }) => shop.search(query),
});

const tools = { get_sales: getSales, run_sql: runSql, search_docs: searchDocs };
const agent = new Agent({
  id: "analyst",
  name: "Analyst",
  instructions: shop.INSTRUCTIONS,
  model: "openai/gpt-5-mini",
  tools,
});
const result = await agent.generate(shop.TASK);
console.log(result.text);
