import { within } from "../../core/index.ts";
import type { Send } from "../../http/index.ts";
import type { Ledger } from "../../ledger/index.ts";
import type { Job } from "../jobs/job.ts";
import type { Log } from "../log/log.ts";
import type { ProbeState } from "../probes/state.ts";
import type { Step } from "../steps.ts";
import { runAlerts, undelivered } from "./alerter.ts";
import { type Board, localBoard, sharedBoard } from "./board.ts";
import { createChannels } from "./channels.ts";
import { failingProbe } from "./failing-probe.ts";
import { failingUpstream } from "./failing-upstream.ts";
import { findingsRate } from "./findings-rate.ts";
import { ledgerTrouble } from "./ledger-trouble.ts";
import type { AlertSettings } from "./settings.ts";
import type { AlertsState } from "./state.ts";

export interface Alerts {
  /** Evaluates and delivers the alerts that come from the ledger. */
  job: Job;
  /** Never rejects, and does not wait long for a ledger that hangs. */
  state(): Promise<AlertsState>;
  /** Call it after closing the ledger, to tell of what was lost then. */
  close(): Promise<void>;
}

const READ_MS = 2000;

interface Watched {
  steps: Step[];
  ledger: Ledger;
  probes(): Promise<ProbeState[]>;
}

export function startAlerts(settings: AlertSettings, { steps, ledger, probes }: Watched, send: Send, log: Log): Alerts {
  const { to = [], every = 15, findings = [{}], upstream } = settings;
  const channels = createChannels(to, send);
  const where = channels.map(({ name, target }) => `${name} (${target})`).join(", ");
  log("info", "start", `alerts → ${where || "only this log and the dashboard; add a channel under `alerts.to`"}`);
  const conditions = [
    ...findings.map((threshold) => findingsRate(ledger, threshold)),
    failingUpstream(ledger, steps, upstream),
    failingProbe(probes),
  ];
  const shared = { store: sharedBoard(ledger.state), conditions, channels, log };
  const local = { store: localBoard(), conditions: [ledgerTrouble(ledger)], channels, log };

  // Not a job, since on PostgreSQL no job runs while the database is down.
  let watching: Promise<void> | undefined;
  const watchLedger = (): Promise<void> =>
    (watching ??= runAlerts(local).finally(() => {
      watching = undefined;
    }));
  const timer = setInterval(watchLedger, every * 1000).unref();

  let known: Board = { firing: [], outbox: [] };
  return {
    job: { name: "alerts", every, run: () => runAlerts(shared) },
    async state() {
      known = (await within(READ_MS, shared.store.read()).catch(() => undefined)) ?? { ...known, checked: undefined };
      const boards = [await local.store.read(), known];
      return {
        channels: channels.map(({ name }) => name),
        firing: boards.flatMap((board) => board.firing),
        undelivered: boards.flatMap(undelivered),
        checked: known.checked,
      };
    },
    async close() {
      clearInterval(timer);
      await watching;
      await watchLedger();
    },
  };
}
