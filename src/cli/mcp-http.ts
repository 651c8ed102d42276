import { once } from "node:events";
import { MCP_PATH, type McpGuard, mcpResponder } from "../commands/mcp/index.ts";
import { createSender, startGateway } from "../http/index.ts";
import { say } from "./output.ts";

/** Short, because an idle client holds a stream open for good. */
const DRAIN_MS = 2000;

export async function serveMcp(url: URL, port: number, guard: McpGuard): Promise<void> {
  const sender = createSender();
  const gateway = await startGateway(mcpResponder(url, sender.send, guard), { port });
  const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  // Hosted servers keep their keys in the path.
  say(`listening on ${gateway.url}${MCP_PATH} in ${guard.mode} mode, for ${url.origin}`);
  await stopped;
  await gateway.close(DRAIN_MS);
  await sender.close();
}
