// A gateway brought aliases. Chat was converted, and the other handlers kept the old names.
import { lintCatches } from "../support/lint.ts";

const diffs = {
  "openai-literal.ts": `
  import OpenAI from "openai";

  const client = new OpenAI();

  export const chat = (input: string) => client.responses.create({ model: "smart", input });
- export const translate = (input: string) => client.responses.create({ model: "gpt-4o-mini", input });
+ export const translate = (input: string) => client.responses.create({ model: "fast", input });`,
  "ai-sdk-provider.ts": `
  import { anthropic } from "@ai-sdk/anthropic";
  import { generateText } from "ai";

  export async function title(prompt: string): Promise<string> {
-   const { text } = await generateText({ model: anthropic("claude-3-5-haiku-latest"), prompt });
+   const { text } = await generateText({ model: anthropic("fast"), prompt });
    return text;
  }`,
  "constant.js": `
  const ollama = require("ollama").default;

- const SUMMARY_MODEL = "llama3.1:8b";
+ const SUMMARY_MODEL = "fast";

  exports.summarise = (prompt) => ollama.generate({ model: SUMMARY_MODEL, prompt });`,
  "fetch-default.js": `
  export function complete(messages) {
    return fetch(\`\${process.env.GATEWAY}/v1/chat/completions\`, {
      method: "POST",
-     body: JSON.stringify({ model: process.env.MODEL || "mistral-small", messages }),
+     body: JSON.stringify({ model: process.env.MODEL || "fast", messages }),
    });
  }`,
  "default_argument.py": `
  import anthropic

  client = anthropic.Anthropic()

- def review(diff: str, model: str = "claude-3-opus-20240229"):
+ def review(diff: str, model: str = "smart"):
      return client.messages.create(model=model, max_tokens=900, messages=[{"role": "user", "content": diff}])`,
  "langchain_constructor.py": `
  from langchain_openai import ChatOpenAI

  chat = ChatOpenAI(model="smart")
- tagger = ChatOpenAI(model_name="gpt-3.5-turbo", temperature=0)
+ tagger = ChatOpenAI(model_name="fast", temperature=0)`,
  "class-constant.php": `
  <?php
  use OpenAI\\Laravel\\Facades\\OpenAI;

  class Translator
  {
-     private const MODEL = 'gpt-4o-mini';
+     private const MODEL = 'fast';

      public function translate(string $text): string
      {
          return OpenAI::responses()->create(['model' => self::MODEL, 'input' => $text])->outputText;
      }
  }`,
  "prism.php": `
  <?php
  use Prism\\Prism\\Enums\\Provider;
  use Prism\\Prism\\Prism;

  function tagline(string $product): string
  {
-     return Prism::text()->using(Provider::OpenAI, 'gpt-4.1')->withPrompt($product)->asText()->text;
+     return Prism::text()->using(Provider::OpenAI, 'smart')->withPrompt($product)->asText()->text;
  }`,
};

lintCatches("raw-model-name", diffs, { aliases: ["fast", "smart"] });
