import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import { type McpGuard, relayStdio } from "../commands/mcp/index.ts";
import { UsageError } from "../core/index.ts";
import { MODES, type Mode, parseUpstreamUrl } from "../guard/index.ts";
import { loadRuleSettings } from "./config/load.ts";
import { mcpLedger } from "./mcp-ledger.ts";
import { addConfigOption, integer } from "./options.ts";
import { say } from "./output.ts";

interface McpFlags {
  config?: string;
  mode?: Mode;
  caller?: string;
  port?: number;
}

const DEFAULT_PORT = 8485;
/** A local name, an IP address, any host with a port, or a domain with a path. */
const ADDRESS =
  /^(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\](?::\d+)?|[\w.-]+:\d+|(?:[\w-]+\.)+[a-z]{2,}(?=\/))(?:[/?]|$)/i;

export function define(command: Command): void {
  addConfigOption(command)
    .usage("[options] (-- <command...> | <url>)")
    .addOption(new Option("--mode <mode>", "observe only reports (default: enforce)").choices(MODES))
    .option("--caller <name>", "the caller's name in the ledger (default: the name that the client gives)")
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

  // The client chooses the working folder, which may be a stranger's project, and the relay applies no custom rule.
  const { mode, rules, tools } = await loadRuleSettings(flags.config, { withCode: false });
  const { record, close } = mcpLedger(flags.config);
  const guard: McpGuard = { mode: flags.mode ?? mode, rules, tools, tell: say, record, caller: flags.caller };
  try {
    if (!isUrl) process.exitCode = await relayStdio(server, guard);
    // A client that starts us for a command should not wait for the HTTP code to load.
    else await (await import("./mcp-http.ts")).serveMcp(parseUpstreamUrl(first), flags.port ?? DEFAULT_PORT, guard);
  } finally {
    await close();
  }
}
