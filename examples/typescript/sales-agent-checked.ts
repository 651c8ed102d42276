// sales-agent.ts, repaired: its tool checks the response, and a failed tool ends the run.
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

const { MODEL, SALES_URL } = process.env;
if (!MODEL || !SALES_URL) throw new Error("Set MODEL and SALES_URL.");

const Sales = z.looseObject({ revenue_usd: z.number(), orders: z.number() });

const getSales = tool({
  description: "Last week's sales figures.",
  inputSchema: z.object({}),
  async execute(): Promise<z.infer<typeof Sales>> {
    const response = await fetch(SALES_URL, { signal: AbortSignal.timeout(3000) });
    if (!response.ok) throw new Error(`The sales service answered with status ${response.status}.`);
    return Sales.parse(await response.json());
  },
});

const { text, content } = await generateText({
  model: openai.chat(MODEL),
  system: "You write the weekly sales update, in one sentence.",
  prompt: "How were sales last week?",
  tools: { get_sales: getSales },
  // By default the SDK hands a tool's exception to the model, and carries on.
  stopWhen: [
    stepCountIs(4),
    ({ steps }) => steps.some((step) => step.content.some(({ type }) => type === "tool-error")),
  ],
});
for (const part of content) if (part.type === "tool-error") throw part.error;
console.log(text);
