import { createRequire } from "node:module";
import { expect, it } from "vitest";
import { expectBrokenAtSource } from "./clients.ts";
import { drill } from "./support.ts";

const pathOf = (name: string) => JSON.stringify(createRequire(import.meta.url).resolve(name));
const REQUIRE = `import { createRequire } from "node:module"; const require = createRequire(import.meta.url);`;
const checking = (options: string) => `${REQUIRE}
  const client = require(SITE.split(":")[0]);
  const get_sales = () => new Promise((resolve, reject) => client.get(SITE + "/sales", ${options}, (response) =>
    response.statusCode === 200 ? resolve(require("node:stream/consumers").text(response)) : reject(new Error("down"))));
  say(await loop({ get_sales }))`;

it.each([
  ["node:http", false, "{}"],
  ["node:https", true, "{}"],
  ["an agent of the program's own", true, "{ agent: new client.Agent({ keepAlive: true }) }"],
])("breaks a request of %s at its source", (_, secure, options) =>
  expectBrokenAtSource({ agent: checking(options), secure }),
);

it("breaks the request of a stdio MCP server at its source", () => {
  const server = `
    const { McpServer } = require(${pathOf("@modelcontextprotocol/sdk/server/mcp.js")});
    const { StdioServerTransport } = require(${pathOf("@modelcontextprotocol/sdk/server/stdio.js")});
    const server = new McpServer({ name: "shop", version: "1" });
    server.registerTool("get_sales", {}, async () => {
      const response = await fetch(process.argv[2]);
      return { isError: !response.ok, content: [{ type: "text", text: await response.text() }] };
    });
    server.connect(new StdioServerTransport())`;
  const agent = `${REQUIRE}
    const { Client } = require(${pathOf("@modelcontextprotocol/sdk/client/index.js")});
    const { StdioClientTransport } = require(${pathOf("@modelcontextprotocol/sdk/client/stdio.js")});
    const client = new Client({ name: "agent", version: "1" });
    await client.connect(new StdioClientTransport({ command: process.execPath, args: ["server.cjs", SITE + "/sales"] }));
    say(await loop({ async get_sales() {
      const { isError, content } = await client.callTool({ name: "get_sales" });
      if (isError) process.exit(1);
      return content[0].text;
    } }));
    await client.close()`;
  return expectBrokenAtSource({ agent, secure: true, files: { "server.cjs": server } });
});

it("does not fail a tool that goes around the proxy, and says what would let it be broken", async () => {
  const agent = checking('{ createConnection: ({ host, port }) => require("node:net").connect(port, host) }');
  const { first, status } = await drill({ agent });
  expect(first).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("FAILLOUD_BREAK") });
  expect(status).toBe(3);
});
