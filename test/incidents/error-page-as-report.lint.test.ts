// A dashboard answered 500, and the agent pasted the body into a prompt.
import { lintCatches } from "../support/lint.ts";

lintCatches("unchecked-response", {
  "fetch-openai.ts": `
  import OpenAI from "openai";

  const client = new OpenAI();

  export async function salesReport(dashboard: string): Promise<string | null> {
    const response = await fetch(dashboard, { signal: AbortSignal.timeout(10_000) });
+   if (!response.ok) throw new Error(\`The dashboard answered \${response.status}\`);
    const page = await response.text();
    const completion = await client.chat.completions.create({
      model: "gpt-4o",
      messages: [{ role: "user", content: \`Summarise these sales:\\n\${page}\` }],
    });
    return completion.choices[0].message.content;
  }`,
  "undici-ai-sdk-tool.ts": `
  import { tool } from "ai";
  import { request } from "undici";
  import { z } from "zod";

  export const sales = tool({
    description: "Sales totals for one region",
    inputSchema: z.object({ region: z.enum(["emea", "apac"]) }),
    execute: async ({ region }, { abortSignal }) => {
-     const { body } = await request(\`https://bi.example.com/sales/\${region}\`, { signal: abortSignal });
+     const { statusCode, body } = await request(\`https://bi.example.com/sales/\${region}\`, { signal: abortSignal });
+     if (statusCode >= 400) throw new Error("The dashboard failed with " + statusCode);
      return await body.text();
    },
  });`,
  "promise-chain-anthropic.js": `
  const Anthropic = require("@anthropic-ai/sdk");
  const anthropic = new Anthropic();

  async function main() {
-   const html = await fetch(process.env.DASHBOARD).then((r) => r.text());
+   const html = await fetch(process.env.DASHBOARD).then((r) => {
+     if (r.status !== 200) throw new Error("HTTP " + r.status);
+     return r.text();
+   });
    const messages = [];
    messages.push({ role: "user", content: "Write the weekly report from this: " + html });
    const reply = await anthropic.messages.create({ model: "claude-sonnet-4-5", max_tokens: 800, messages });
    console.log(reply.content[0].text);
  }
  main();`,
  "axios-helper-ollama.mjs": `
  import axios from "axios";
  import ollama from "ollama";

  async function loadDashboard() {
-   const { data } = await axios.get(process.env.DASHBOARD, { timeout: 5000, validateStatus: () => true });
+   const { data } = await axios.get(process.env.DASHBOARD, { timeout: 5000 });
    return data;
  }

  const figures = await loadDashboard();
  const { response } = await ollama.generate({ model: "llama3.2", prompt: \`Report on \${JSON.stringify(figures)}\` });
  console.log(response);`,
  "requests_openai.py": `
  import requests
  from openai import OpenAI

  client = OpenAI()

  def sales_report(dashboard: str) -> str:
      resp = requests.get(dashboard, timeout=10)
+     resp.raise_for_status()
      completion = client.chat.completions.create(
          model="gpt-4o",
          messages=[{"role": "user", "content": f"Summarise these sales: {resp.text}"}],
      )
      return completion.choices[0].message.content`,
  "aiohttp_langchain_tool.py": `
  import aiohttp
  from langchain_core.tools import tool

  @tool
  async def get_sales(region: str) -> str:
      """Sales totals for one region."""
      async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as session:
          async with session.get(f"https://bi.example.com/sales/{region}") as response:
+             if response.status != 200:
+                 raise RuntimeError(f"The dashboard answered {response.status}")
              return await response.text()`,
  "curl-openai.php": `
  <?php
  $ch = curl_init(getenv('DASHBOARD'));
  curl_setopt($ch, CURLOPT_RETURNTRANSFER, true);
  curl_setopt($ch, CURLOPT_TIMEOUT, 10);
  $page = curl_exec($ch);
+ if ($page === false || curl_getinfo($ch, CURLINFO_HTTP_CODE) !== 200) {
+     throw new RuntimeException('The dashboard failed');
+ }

  $client = OpenAI::client(getenv('OPENAI_API_KEY'));
  $result = $client->chat()->create([
      'model' => 'gpt-4o',
      'messages' => [['role' => 'user', 'content' => "Summarise these sales: $page"]],
  ]);
  echo $result->choices[0]->message->content;`,
  "laravel-prism.php": `
  <?php
  namespace App\\Reports;

  use Illuminate\\Support\\Facades\\Http;
  use Prism\\Prism\\Prism;

  class SalesReport
  {
      public function write(): string
      {
-         $figures = Http::timeout(10)->get(config('services.dashboard'))->body();
+         $figures = Http::timeout(10)->get(config('services.dashboard'))->throw()->body();

          return Prism::text()->using('anthropic', 'claude-sonnet-4-5')->withPrompt('Summarise: ' . $figures)->asText()->text;
      }
  }`,
});
