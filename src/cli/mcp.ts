import { once } from "node:events";
import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { UsageError } from "../core/errors.ts";
import type { McpGuard } from "../commands/mcp/session.ts";
import { relayStdio } from "../commands/mcp/stdio.ts";
import { MODES, type Mode } from "../guard/settings.ts";
import { parseUpstreamUrl } from "../guard/upstream.ts";
import { printable } from "../report/style.ts";
import { loadRuleSettings } from "./config/load.ts";
import { addConfigOption, integer } from "./options.ts";
import { say } from "./output.ts";

interface McpFlags {
  config?: string;
  mode?: Mode;
  port?: number;
}

const DEFAULT_PORT = 8485;
/** Short, because an idle client holds a stream open for good. */
const DRAIN_MS = 2000;
/** A local name, an IP address, any host with a port, or a domain with a path. */
const ADDRESS =
  /^(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\](?::\d+)?|[\w.-]+:\d+|(?:[\w-]+\.)+[a-z]{2,}(?=\/))(?:[/?]|$)/i;

export function define(command: Command): void {
  addConfigOption(command)
    .usage("[options] (-- <command...> | <url>)")
    .addOption(new Option("--mode <mode>", "observe only reports (default: enforce)").choices(MODES))
    .option(
      "--port <number>",
      `where a URL is served; 0 picks a free one (default: ${DEFAULT_PORT})`,
      integer(0, 65535),
    )
    .argument("<server...>", "the command that starts the server, or its Streamable HTTP URL")
    .passThroughOptions()
    .action(mcp);
}

async function mcp(server: string[], _flags: McpFlags, command: Command): Promise<void> {
  const [first = "", ...rest] = server;
  const isUrl = first.includes("://");
  if (!isUrl && ADDRESS.test(first) && !existsSync(first)) {
    throw new UsageError("The server looks like a URL with no scheme. Add http:// or https:// in front of it.");
  }
  // What follows a command is its own, but a URL takes no arguments.
  if (isUrl) {
    const { operands, unknown } = command.parseOptions(rest);
    const [extra] = [...operands, ...unknown];
    if (extra !== undefined) throw new UsageError(`A URL takes no "${extra}". Give either one URL or a command.`);
  }
  const flags = command.opts<McpFlags>();
  if (!isUrl && flags.port !== undefined) throw new UsageError("--port is for a URL. Leave it out with a command.");

  const { mode, rules, tools } = await loadRuleSettings(flags.config);
  const guard: McpGuard = { mode: flags.mode ?? mode, rules, tools, tell: (message) => say(printable(message)) };
  if (isUrl) await serve(parseUpstreamUrl(first), flags.port ?? DEFAULT_PORT, guard);
  else process.exitCode = await relayStdio(server, guard);
}

async function serve(url: URL, port: number, guard: McpGuard): Promise<void> {
  // A client that starts us for a command should not wait for the HTTP code to load.
  const [{ createSender }, { startGateway }, { MCP_PATH, mcpResponder }] = await Promise.all([
    import("../http/client.ts"),
    import("../http/server.ts"),
    import("../commands/mcp/http.ts"),
  ]);
  const sender = createSender();
  const gateway = await startGateway(mcpResponder(url, sender.send, guard), { port });
  const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  // Hosted servers keep their keys in the path.
  say(`listening on ${gateway.url}${MCP_PATH} in ${guard.mode} mode, for ${url.origin}`);
  await stopped;
  await gateway.close(DRAIN_MS);
  await sender.close();
}
