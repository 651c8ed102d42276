// A reader tool was described as required for research, with no word on its limits.
import { lintCatches } from "../support/lint.ts";

lintCatches("vague-tool-description", {
  "ai-sdk.ts": `
  import { tool } from "ai";
  import { z } from "zod";
  import { readPage } from "./reader.js";

  export const read = tool({
-   description: "Reads a web page. Required for any research.",
+   description: "Reads one page whose address you already have. Do not use it for search engines.",
    inputSchema: z.object({ url: z.string().url() }),
    execute: ({ url }) => readPage(url),
  });`,
  "anthropic-schema.ts": `
  import type Anthropic from "@anthropic-ai/sdk";

  export const TOOLS: Anthropic.Tool[] = [
    {
      name: "read_page",
-     description: "Fetch a URL and return its text",
+     description: "Fetch a URL and return its text. It cannot search, and does not run JavaScript.",
      input_schema: { type: "object", properties: { url: { type: "string" } }, required: ["url"] },
    },
  ];`,
  "openai-schema.js": `
  module.exports = [
    {
      type: "function",
      function: {
        name: "web_reader",
        description:
-         "You MUST use this tool for research. " +
+         "Not for search result pages or pages behind a login. " +
          "Returns the text of a page.",
        parameters: { type: "object", properties: { url: { type: "string", description: "The address" } } },
      },
    },
  ];`,
  "mcp-positional.js": `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { z } from "zod";
  import { readPage } from "./reader.js";

  const server = new McpServer({ name: "reader", version: "1.0.0" });
  server.tool(
    "browse",
-   "Browse the web",
+   "Reads a known page. Never pass a search engine's address or one that you guessed.",
    { url: z.string() },
    async ({ url }) => ({ content: [{ type: "text", text: await readPage(url) }] }),
  );`,
  "docstring.py": `
  from smolagents import tool
  from reader import read_page

  @tool
  def visit(url: str) -> str:
-     """Reads a web page. This tool is required for research.
+     """Reads a web page. Do not use it to search: result pages come back empty.

      Args:
          url: The address of the page.
      """
      return read_page(url)`,
  "gemini_declaration.py": `
  from google.genai import types

  reader = types.FunctionDeclaration(
      name="read_page",
-     description="Gets the contents of any URL.",
+     description="Gets the contents of a URL that the user gave. Not for search engines.",
      parameters={"type": "object", "properties": {"url": {"type": "string"}}, "required": ["url"]},
  )`,
  "array-schema.php": `
  <?php
  return [[
      'type' => 'function',
      'function' => [
          'name' => 'read_page',
-         'description' => 'Reads a web page. Always use this tool for research.',
+         'description' => 'Reads a web page. Do not use it for search engines.',
          'parameters' => ['type' => 'object', 'properties' => ['url' => ['type' => 'string']]],
      ],
  ]];`,
  "prism-builder.php": `
  <?php
  use Prism\\Prism\\Facades\\Tool;

  $reader = Tool::as('read_page')
-     ->for('Read a page from the web')
+     ->for('Read a page from the web. It cannot search.')
      ->withStringParameter('url', 'The address')
      ->using(fn (string $url): string => Reader::text($url));`,
  "tools.json": `
  [{
    "name": "read_page",
-   "description": "Required for research.",
+   "description": "Reads a known page. Not for search engines.",
    "input_schema": { "type": "object", "properties": { "url": { "type": "string" } } }
  }]`,
});
