// Reports last week's sales with the AI SDK, and never looks at what its tool returned.
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

const { MODEL, SALES_URL } = process.env;
if (!MODEL || !SALES_URL) throw new Error("Set MODEL and SALES_URL.");

const getSales = tool({
  description: "Last week's sales figures.",
  inputSchema: z.object({}),
  async execute(): Promise<string> {
    const response = await fetch(SALES_URL, { signal: AbortSignal.timeout(3000) });
    return response.text();
  },
});

const { text } = await generateText({
  model: openai.chat(MODEL),
  system: "You write the weekly sales update, in one sentence.",
  prompt: "How were sales last week?",
  tools: { get_sales: getSales },
  stopWhen: stepCountIs(4),
});
console.log(text);
