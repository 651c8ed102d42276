import { z } from "zod";
import { httpUrl, IN_FILE, numeric, parsed, setting } from "../../core/index.ts";
import { orJustUrl, policyShape, upstreamSchema } from "../../guard/index.ts";
import { DEFAULT_MEGABYTES_IN_FLIGHT, DEFAULT_PORT } from "../../http/index.ts";
import { ruleSettingsShape } from "../../judge/index.ts";
import { checkLedgerUrl } from "../../ledger/index.ts";
import { alerts, heartbeat } from "./alerts.ts";
import { callers, tokens } from "./callers.ts";
import { probes } from "./probes.ts";

const ledger = z.strictObject({
  url: setting(
    z.string().min(1).pipe(parsed(checkLedgerUrl)),
    "The path of a SQLite file, or a `postgres://` URL for replicas; `ledger: URL` is short for it.",
    ".failloud/ledger.db",
  ),
  bodies: setting(
    z.boolean(),
    "Whether prompts, replies and evidence are stored too, with secrets blanked out.",
    false,
  ),
  retentionDays: setting(numeric(z.number().positive()), "How many days calls are kept.", 30),
});

const serve = z.strictObject({
  host: setting(z.string(), "The address to listen on; any but loopback needs a token.", "127.0.0.1"),
  port: setting(numeric(z.int().min(0).max(65535)), "The port to listen on; 0 picks a free one.", DEFAULT_PORT),
  token: setting(
    IN_FILE.headerValue,
    "A token that both calls and reads the dashboard; `FAILLOUD_TOKEN` wins over it.",
  ),
  readTokens: setting(tokens, "Tokens that only read the dashboard, each as it is or as `sha256:DIGEST`."),
  url: setting(httpUrl, "Where people open the dashboard, for the links in alerts. By default, where it listens."),
  megabytesInFlight: setting(
    numeric(z.int().min(16)),
    "What all calls together may hold, after decompression. Give it an eighth of the memory. One body may take half.",
    DEFAULT_MEGABYTES_IN_FLIGHT,
  ),
});

const { mode, fallbacks, models, ...policy } = policyShape(IN_FILE);

export const ConfigFile = z.strictObject({
  mode,
  upstream: setting(upstreamSchema(IN_FILE), "The primary upstream, as a URL or a mapping."),
  fallbacks,
  models: models.refine(
    (aliases) => !aliases || Object.keys(aliases).length > 0,
    "It names no alias. Add one with its chain, or remove it.",
  ),
  ...policy,
  ...ruleSettingsShape(IN_FILE),
  customRules: setting(IN_FILE.list(z.string()), "The paths of your own rules, relative to this file."),
  callers: setting(callers, "Tokens, mode, rules and contracts for each caller of `serve`, by its name."),
  ledger: setting(orJustUrl(ledger), "Where calls are recorded, and for how long."),
  alerts: setting(alerts, "When `serve` raises an alert, and where it goes."),
  heartbeat: setting(heartbeat, "A URL that `serve` keeps fetching, for a service that notices when it stops."),
  probes: setting(probes, "Runs of `needle` or `doctor` that `serve` makes on a schedule."),
  // Read by its command alone: see lint.ts.
  lint: z.unknown().optional(),
  serve: setting(serve, "Where `serve` listens, and who may call it."),
});
