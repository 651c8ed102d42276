// To stop SSRF a reader refused all redirects. Checking only the first hop is the opposite mistake.
import { lintCatches } from "../support/lint.ts";

lintCatches("unsafe-redirects", {
  "fetch-refuses.ts": `
  import { tool } from "ai";
  import { z } from "zod";
  import { assertPublic } from "./ssrf.js";

  export const read = tool({
    description: "Reads one known page. Not for search engines.",
    inputSchema: z.object({ url: z.string() }),
    execute: async ({ url }) => {
-     await assertPublic(url);
-     const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(10_000) });
-     if (!response.ok) throw new Error("HTTP " + response.status);
-     return response.text();
+     let next = url;
+     for (let hop = 0; hop < 5; hop++) {
+       await assertPublic(next);
+       const response = await fetch(next, { redirect: "manual", signal: AbortSignal.timeout(10_000) });
+       if (response.ok) return response.text();
+       const location = response.headers.get("location");
+       if (!location) throw new Error("HTTP " + response.status);
+       next = new URL(location, next).href;
+     }
+     throw new Error("Too many redirects");
    },
  });`,
  "got-first-hop.ts": `
  import { tool } from "@openai/agents";
  import got from "got";
  import { z } from "zod";
  import { assertAllowedHost } from "./ssrf.js";

  export const read = tool({
    name: "read_page",
    description: "Reads one known page. Not for search engines.",
    parameters: z.object({ url: z.string() }),
    async execute(input) {
      assertAllowedHost(new URL(input.url).hostname);
      return got(input.url, {
        timeout: { request: 10_000 },
+       hooks: { beforeRedirect: [(options) => assertAllowedHost(options.url.hostname)] },
      }).text();
    },
  });`,
  "axios-refuses.js": `
  const { tool } = require("@langchain/core/tools");
  const axios = require("axios");
  const { z } = require("zod");
  const { checkHost } = require("./ssrf");

  async function readPage({ url }) {
    checkHost(new URL(url).hostname);
-   const page = await axios.get(url, { timeout: 10000, maxRedirects: 0 });
+   const page = await axios.get(url, { timeout: 10000, maxRedirects: 5, beforeRedirect: (hop) => checkHost(hop.hostname) });
    return page.data;
  }

  module.exports = tool(readPage, {
    name: "read_page",
    description: "Reads one known page. Not for search engines.",
    schema: z.object({ url: z.string() }),
  });`,
  "fetch-first-hop.js": `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
+ import { webReader } from "failloud";
  import { z } from "zod";

  const ALLOWED = ["docs.example.com"];
  const server = new McpServer({ name: "reader", version: "1.0.0" });
  server.tool("read", "Reads a page of the docs. Not for other sites.", { url: z.string() }, async ({ url }) => {
-   if (!ALLOWED.includes(new URL(url).hostname)) throw new Error("That host is not allowed");
-   const res = await fetch(url, { signal: AbortSignal.timeout(8000) });
-   if (!res.ok) throw new Error(res.statusText);
-   return { content: [{ type: "text", text: await res.text() }] };
+   return { content: [{ type: "text", text: await webReader({ allow: ALLOWED }).execute({ url }) }] };
  });`,
  "requests_refuses.py": `
  from urllib.parse import urljoin
  import requests
  from langchain_core.tools import tool
  from ssrf import assert_public

  @tool
  def read_page(url: str) -> str:
      """Reads one known page. Not for search engines."""
-     assert_public(url)
-     response = requests.get(url, timeout=10, allow_redirects=False)
-     if response.status_code != 200:
-         raise RuntimeError(f"HTTP {response.status_code}")
-     return response.text
+     for _ in range(5):
+         assert_public(url)
+         response = requests.get(url, timeout=10, allow_redirects=False)
+         if not response.is_redirect:
+             response.raise_for_status()
+             return response.text
+         url = urljoin(url, response.headers["Location"])
+     raise RuntimeError("too many redirects")`,
  "httpx_first_hop.py": `
  import httpx
  from mcp.server.fastmcp import FastMCP
  from ssrf import validate_request, validate_url

  mcp = FastMCP("reader")

  @mcp.tool()
  async def read_page(url: str) -> str:
      """Reads one known page. Not for search engines."""
-     validate_url(url)
-     async with httpx.AsyncClient(follow_redirects=True) as client:
+     async with httpx.AsyncClient(follow_redirects=True, event_hooks={"request": [validate_request]}) as client:
          response = await client.get(url)
      response.raise_for_status()
      return response.text`,
  "guzzle-refuses.php": `
  <?php
  use GuzzleHttp\\Client;
  use Prism\\Prism\\Facades\\Tool;

  $reader = Tool::as('read_page')
      ->for('Reads one known page. Not for search engines.')
      ->withStringParameter('url', 'The address')
      ->using(function (string $url): string {
          assertPublic($url);
          $client = new Client(['timeout' => 10]);
          $response = $client->get($url, [
-             'allow_redirects' => false,
+             'allow_redirects' => ['max' => 5, 'on_redirect' => fn ($request, $response, $uri) => assertPublic((string) $uri)],
          ]);
          return (string) $response->getBody();
      });`,
  "curl-first-hop.php": `
  <?php
  use Mcp\\Capability\\Attribute\\McpTool;

  class Reader
  {
      #[McpTool(name: 'read_page', description: 'Reads one known page. Not for search engines.')]
      public function read(string $url, int $hops = 0): string
      {
          if ($hops > 5 || !$this->isPublicHost(parse_url($url, PHP_URL_HOST))) {
              throw new InvalidArgumentException('That address is not allowed');
          }
          $ch = curl_init($url);
          curl_setopt_array($ch, [
              CURLOPT_RETURNTRANSFER => true,
              CURLOPT_TIMEOUT => 10,
-             CURLOPT_FOLLOWLOCATION => true,
+             CURLOPT_FOLLOWLOCATION => false,
          ]);
          $body = curl_exec($ch);
+         if ($next = curl_getinfo($ch, CURLINFO_REDIRECT_URL)) {
+             return $this->read($next, $hops + 1);
+         }
          if (curl_getinfo($ch, CURLINFO_RESPONSE_CODE) !== 200) {
              throw new RuntimeException('The page failed');
          }
          return $body;
      }
  }`,
});
