export { MCP_PATH, mcpResponder } from "./http.ts";
export type { McpGuard } from "./session.ts";
export { relayStdio } from "./stdio.ts";
