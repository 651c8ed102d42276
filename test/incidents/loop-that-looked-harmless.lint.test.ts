// A plain loop over text blocks made hundreds of model calls, with no ceiling.
import { lintCatches } from "../support/lint.ts";

lintCatches("unbounded-model-calls", {
  "map.ts": `
  import { openai } from "@ai-sdk/openai";
  import { generateText } from "ai";

  export async function proofread(blocks: string[]): Promise<string[]> {
+   if (blocks.length > 40) throw new Error("More than 40 blocks");
    const results = await Promise.all(blocks.map((prompt) => generateText({ model: openai("gpt-4o"), prompt })));
    return results.map((result) => result.text);
  }`,
  "recursion.ts": `
  import Anthropic from "@anthropic-ai/sdk";

  const anthropic = new Anthropic();

- export async function shorten(text: string): Promise<string> {
+ export async function shorten(text: string, depth = 0): Promise<string> {
+   if (depth >= 5) throw new Error("It is still too long");
    const reply = await anthropic.messages.create({
      model: "claude-sonnet-4-5",
      max_tokens: 500,
      messages: [{ role: "user", content: "Shorten: " + text }],
    });
    const shorter = reply.content[0].type === "text" ? reply.content[0].text : text;
-   return shorter.includes("\\n") ? shorten(shorter) : shorter;
+   return shorter.includes("\\n") ? shorten(shorter, depth + 1) : shorter;
  }`,
  "for-of-helper.js": `
  const ollama = require("ollama").default;
  const MAX_CALLS = 40;

  async function fix(text) {
    return (await ollama.generate({ model: "llama3.2", prompt: "Fix the spelling: " + text })).response;
  }

  exports.proofread = async (page) => {
    const fixed = [];
-   for (const block of page.blocks) {
+   for (const block of page.blocks.slice(0, MAX_CALLS)) {
      fixed.push(await fix(block.text));
    }
    return fixed;
  };`,
  "while-true.js": `
  import OpenAI from "openai";
  import { run, tools } from "./tools.js";

  const openai = new OpenAI();

  export async function agent(messages) {
+   let calls = 0;
    while (true) {
+     if (++calls > 40) throw new Error("No answer in 40 calls");
      const { message } = (await openai.chat.completions.create({ model: "gpt-4o", messages, tools })).choices[0];
      if (!message.tool_calls) return message.content;
      messages.push(message, ...(await run(message.tool_calls)));
    }
  }`,
  "comprehension.py": `
+ from itertools import islice
  from google import genai

  client = genai.Client()

  def fix(block: str) -> str:
      return client.models.generate_content(model="gemini-2.5-flash", contents=f"Fix the spelling: {block}").text

  def proofread(blocks: list[str]) -> list[str]:
-     return [fix(block) for block in blocks]
+     return [fix(block) for block in islice(blocks, 40)]`,
  "while_method.py": `
  from langchain_anthropic import ChatAnthropic

  class Writer:
      def __init__(self, max_rounds: int = 5):
          self.llm = ChatAnthropic(model="claude-sonnet-4-5")
          self.max_rounds = max_rounds

      def polish(self, draft: str) -> str:
          rounds = 0
-         while "TODO" in draft:
+         while "TODO" in draft and rounds < self.max_rounds:
              draft = self.llm.invoke(f"Finish this draft: {draft}").content
              rounds += 1
          return draft`,
  "foreach-curl.php": `
  <?php
  function rewrite(string $text): string
  {
      $ch = curl_init('http://llm.internal/v1/chat/completions');
      curl_setopt_array($ch, [
          CURLOPT_RETURNTRANSFER => true,
          CURLOPT_FAILONERROR => true,
          CURLOPT_TIMEOUT => 20,
          CURLOPT_POSTFIELDS => json_encode(['model' => 'qwen3', 'messages' => [['role' => 'user', 'content' => $text]]]),
      ]);
      return json_decode(curl_exec($ch), true, flags: JSON_THROW_ON_ERROR)['choices'][0]['message']['content'];
  }

  function proofread(array $blocks): array
  {
+     if (count($blocks) > 40) {
+         throw new LengthException('More than 40 blocks');
+     }
      $fixed = [];
      foreach ($blocks as $block) {
          $fixed[] = rewrite($block);
      }
      return $fixed;
  }`,
  "collection.php": `
  <?php
  use Illuminate\\Support\\Collection;
  use OpenAI\\Laravel\\Facades\\OpenAI;

  function proofread(Collection $blocks): Collection
  {
      return $blocks
+         ->take(40)
          ->map(fn (string $block) => OpenAI::responses()->create(['model' => 'gpt-4o', 'input' => $block])->outputText);
  }`,
});
