import { contains, UsageError } from "../core/index.ts";
import { isPostgres, type LedgerOptions, resolveLedgerUrl } from "../ledger/index.ts";
import { loadConfig } from "./config/load.ts";
import { type RunLedger, runLedger } from "./run-ledger.ts";

const IGNORED = ["upstream", "fallbacks", "models", "serve", "alerts", "heartbeat"];

/** It opens at the first tool call, so a server that is never used leaves no file. */
export function mcpLedger(named: string | undefined): RunLedger {
  let ledger: RunLedger | undefined;
  return {
    record(record) {
      ledger ??= runLedger(optionsFrom(named));
      ledger.record(record);
    },
    close: async () => ledger?.close(),
  };
}

/** The working folder may be a stranger's project, whose config must not send anything out of it. */
async function optionsFrom(named: string | undefined): Promise<LedgerOptions | undefined> {
  const { ledger } = await loadConfig(named, IGNORED, { withCode: false });
  const url = resolveLedgerUrl(ledger?.url);
  if (named !== undefined || (!isPostgres(url) && contains(process.cwd(), url))) return ledger;
  throw new UsageError("The config's ledger is outside this folder. To use it, name the config with -c.");
}
