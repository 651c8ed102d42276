// The official MCP server with tools that fail in different ways. Run as a program, it serves standard input.
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export function createServer() {
  const server = new McpServer({ name: "weather", version: "1.0.0" });
  const text = (text) => ({ content: [{ type: "text", text }] });
  server.registerTool("get_weather", { inputSchema: z.object({ says: z.string() }) }, ({ says }) => text(says));
  server.registerTool("get_radar", { outputSchema: z.object({ error: z.string() }) }, () => ({
    content: [],
    structuredContent: { error: "upstream timed out" },
  }));
  server.registerTool("get_tides", {}, () => {
    throw new Error("the tide service is down");
  });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(createServer);
