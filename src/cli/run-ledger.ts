import { existsSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, plural, type Recorder } from "../core/index.ts";
import { type LedgerOptions, loadLedger } from "../ledger/index.ts";
import { say } from "./output.ts";

export interface RunLedger {
  record: Recorder;
  close(): Promise<void>;
}

/** The ledger of one `run` or `mcp`. It opens while the agent works, and no trouble with it stops or fails the run. */
export function runLedger(options?: LedgerOptions | Promise<LedgerOptions | undefined>): RunLedger {
  const opening = Promise.resolve(options)
    .then((given) => loadLedger({ ...given, command: "run" }))
    .catch((error: unknown) => void say(`this run is not recorded: ${messageOf(error)}`));
  // Where nothing is ever served, nothing else applies the retention. What is left over waits for the next run.
  opening.then((ledger) => ledger?.prune()).catch(() => {});
  return {
    record: (record) => void opening.then((ledger) => ledger?.record(record)),
    async close() {
      const ledger = await opening;
      if (!ledger) return;
      const { error: earlier } = ledger.health();
      await ledger.close();
      const { lost, error = earlier } = ledger.health();
      const why = error ? `: ${error}` : ".";
      if (lost > 0) say(`${plural(lost, "call")} could not be stored in ${ledger.location}${why}`);
    },
  };
}

/** The agent's script or module, else its program. Other arguments are never used: they may be a prompt or a key. */
export function callerOf([program = "", ...args]: string[]): string {
  const script = args.find((arg) => /\.(?:[cm]?[jt]sx?|py|php|rb|sh|go|jar)$/.test(arg) && existsSync(arg));
  const module = /^python/.test(basename(program)) && args[0] === "-m" ? args[1] : undefined;
  return module ?? basename(script ?? program);
}
