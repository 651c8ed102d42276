import { type Command, InvalidArgumentError } from "commander";
import { blast, blastView } from "../commands/blast/index.ts";
import { isHttpUrl, UsageError } from "../core/index.ts";
import { DEFAULT_PORT } from "../http/index.ts";
import { DAY, HOUR, MINUTE } from "../ledger/index.ts";
import { loadConfig } from "./config/load.ts";
import { addConfigOption } from "./options.ts";
import { addFormatOptions, publish } from "./output.ts";

interface BlastFlags {
  config?: string;
  since?: number;
}

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
/** It calls no model, and so must not ask for the secrets of what does. */
const NOT_NEEDED = ["upstream", "fallbacks", "models", "alerts", "heartbeat", "serve.token", "customRules", "rules"];

export function define(command: Command): void {
  addFormatOptions(addConfigOption(command))
    .argument("<url>", "the proxy, gateway or model server; it is never called")
    .argument("[path...]", "files and folders to search", ["."])
    .option("--since <time>", "read the ledger from 90m, 24h or 7d ago, or from a date (default: all of it)", since)
    .action(async (url: string, paths: string[], flags: BlastFlags) => {
      const { ledger, serve } = await loadConfig(flags.config, NOT_NEEDED);
      const options = { ledger, since: flags.since, gatewayPort: serve.port ?? DEFAULT_PORT };
      const report = await blast(serverAt(url), paths, options);
      publish(report, blastView, flags);
    });
}

function serverAt(text: string): URL {
  const url = /^(?:[\w.-]+|\[[\da-f:]+\]):\d+(?:\/|$)/i.test(text) ? `http://${text}` : text;
  if (isHttpUrl(url)) return new URL(url);
  throw new UsageError("Name the server first, by its URL or its host and port, such as http://localhost:4000.");
}

function since(text: string): number {
  const [, count, unit = ""] = /^(\d{1,5})([mhdw])$/.exec(text) ?? [];
  if (count) return Math.max(0, Date.now() - Number(count) * (UNITS[unit] ?? 0));
  // `Date.parse` would take a time with no zone as local, and a date alone as UTC.
  const [, day, time = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/.exec(text) ?? [];
  const start = day ? Date.parse(`${day}T${time}${zone}`) : Number.NaN;
  if (start <= Date.now()) return start;
  throw new InvalidArgumentError("It must be an age such as 90m, 24h or 7d, or a past time such as 2025-03-01T14:00Z.");
}
