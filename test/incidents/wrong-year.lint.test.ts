// Never told the date, a research agent presented three-year-old facts as current.
import { lintCatches } from "../support/lint.ts";

lintCatches("no-date", {
  "ai-sdk.ts": `
  import { openai } from "@ai-sdk/openai";
  import { generateText, stepCountIs } from "ai";
  import { webSearch } from "./tools.js";

  export function research(prompt: string) {
    return generateText({
      model: openai("gpt-4o"),
-     system: "You are a market analyst.",
+     system: \`You are a market analyst. Today is \${new Date().toDateString()}.\`,
      tools: { webSearch },
      stopWhen: stepCountIs(6),
      prompt,
    });
  }`,
  "openai-agents.ts": `
  import { Agent, webSearchTool } from "@openai/agents";
+ import dayjs from "dayjs";

  export const analyst = new Agent({
    name: "Analyst",
-   instructions: "Report the latest developments.",
+   instructions: () => "Report the latest developments. The date is " + dayjs().format("YYYY-MM-DD"),
    tools: [webSearchTool()],
  });`,
  "anthropic-server-tool.js": `
  const Anthropic = require("@anthropic-ai/sdk");

  exports.brief = (topic) =>
    new Anthropic().messages.create({
      model: "claude-sonnet-4-5",
      max_tokens: 2000,
-     system: "Write a news brief.",
+     system: "Write a news brief. Today: " + new Date().toISOString().slice(0, 10),
      tools: [{ type: "web_search_20250305", name: "web_search" }],
      messages: [{ role: "user", content: topic }],
    });`,
  "langchain.js": `
  import { TavilySearch } from "@langchain/tavily";
  import { createAgent } from "langchain";

+ const today = new Intl.DateTimeFormat("en-GB", { dateStyle: "long" }).format(Date.now());
- const systemPrompt = "You research companies.";
+ const systemPrompt = \`You research companies. It is \${today}.\`;
  const search = new TavilySearch({ maxResults: 5 });

  export const agent = createAgent({ model: "openai:gpt-4o", tools: [search], systemPrompt });`,
  "crew.py": `
  from crewai import Agent
  from crewai_tools import SerperDevTool

  researcher = Agent(
      role="Researcher",
      goal="Find the latest figures on heat pumps",
      backstory="A careful analyst.",
      tools=[SerperDevTool()],
+     inject_date=True,
  )`,
  "openai_responses.py": `
+ from datetime import date
  from openai import OpenAI

- INSTRUCTIONS = "You write research reports."
+ INSTRUCTIONS = "You write research reports. Today is {today}."

  def report(topic: str) -> str:
      response = OpenAI().responses.create(
          model="gpt-4o",
-         instructions=INSTRUCTIONS,
+         instructions=INSTRUCTIONS.format(today=date.today()),
          tools=[{"type": "web_search"}],
          input=topic,
      )
      return response.output_text`,
  "openai-client.php": `
  <?php
  $client = OpenAI::client(getenv('OPENAI_API_KEY'));
  $response = $client->responses()->create([
      'model' => 'gpt-4o',
-     'instructions' => 'You write research reports.',
+     'instructions' => 'You write research reports. Today is ' . date('Y-m-d') . '.',
      'tools' => [['type' => 'web_search_preview']],
      'input' => $argv[1],
  ]);
  echo $response->outputText;`,
  "prism.php": `
  <?php
  use App\\Tools\\WebSearchTool;
  use Prism\\Prism\\Prism;

  function research(string $topic): string
  {
      return Prism::text()
          ->using('anthropic', 'claude-sonnet-4-5')
-         ->withSystemPrompt('You are a market analyst.')
+         ->withSystemPrompt('You are a market analyst. Today is ' . now()->toDateString())
          ->withTools([new WebSearchTool()])
          ->withMaxSteps(5)
          ->withPrompt($topic)
          ->asText()
          ->text;
  }`,
});
