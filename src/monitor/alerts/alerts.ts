import { repeat, within } from "../../core/index.ts";
import type { Send } from "../../http/index.ts";
import type { Ledger } from "../../ledger/index.ts";
import type { ChainStep } from "../chain-steps.ts";
import type { Job } from "../jobs/job.ts";
import type { Log } from "../log/log.ts";
import type { ScheduledProbeState } from "../scheduled-probes/state.ts";
import { type Alerter, runAlerts, undelivered } from "./alerter.ts";
import { brokenTool } from "./broken-tool.ts";
import { createChannels } from "./channels.ts";
import { failingScheduledProbe } from "./failing-probe.ts";
import { failingUpstream } from "./failing-upstream.ts";
import { findingsRate } from "./findings-rate.ts";
import { ledgerTrouble } from "./ledger-trouble.ts";
import type { AlertSettings } from "./settings.ts";
import { staleConfig } from "./stale-config.ts";
import type { AlertsState } from "./state.ts";
import { ledgerAlertStore, memoryAlertStore, type StoredAlerts } from "./store.ts";

export interface Alerts {
  /** Evaluates and delivers the alerts that come from the ledger. */
  job: Job;
  /** Never rejects, and does not wait long for a ledger that hangs. */
  state(): Promise<AlertsState>;
  /** All but `every`. What is firing, and what waits for a channel, stays. */
  reconfigure(settings: AlertSettings, steps: ChainStep[]): void;
  /** Call it after closing the ledger, to report what was lost then. */
  close(): Promise<void>;
}

const READ_MS = 2000;

interface AlertSources {
  steps: ChainStep[];
  ledger: Ledger;
  probes(): Promise<ScheduledProbeState[]>;
  /** Where people open the dashboard. */
  origin(): string;
  isConfigStale(): boolean;
}

export function startAlerts(
  settings: AlertSettings,
  { steps, ledger, probes, origin, isConfigStale }: AlertSources,
  send: Send,
  log: Log,
): Alerts {
  const { every = 15 } = settings;
  const shared: Alerter = { store: ledgerAlertStore(ledger.state), conditions: [], channels: [], log };
  const ofProcess = [ledgerTrouble(ledger), staleConfig(isConfigStale)];
  const local: Alerter = { store: memoryAlertStore(), conditions: ofProcess, channels: [], log };

  function configure({ to = [], findings = [{}], upstream, tools }: AlertSettings, chains: ChainStep[]): void {
    const channels = createChannels(to, send, origin);
    const where = channels.map(({ name, target }) => `${name} (${target})`).join(", ");
    log("info", "start", `alerts → ${where || "only this log and the dashboard; add a channel under `alerts.to`"}`);
    shared.channels = local.channels = channels;
    shared.conditions = [
      brokenTool(ledger, tools),
      ...findings.map((threshold) => findingsRate(ledger, threshold)),
      failingUpstream(ledger, chains, upstream),
      failingScheduledProbe(probes),
    ];
  }
  configure(settings, steps);

  // Not a job, since on PostgreSQL no job runs while the database is down.
  const stopWatchingLedger = repeat(every * 1000, () => runAlerts(local));

  let known: StoredAlerts = { firing: [], outbox: [] };
  return {
    job: { name: "alerts", every, run: () => runAlerts(shared) },
    async state() {
      known = (await within(READ_MS, shared.store.read()).catch(() => undefined)) ?? { ...known, checked: undefined };
      const all = [await local.store.read(), known];
      return {
        channels: shared.channels.map(({ name }) => name),
        firing: all.flatMap(({ firing }) => firing),
        undelivered: all.flatMap(undelivered),
        checked: known.checked,
      };
    },
    reconfigure: configure,
    async close() {
      await stopWatchingLedger();
      await runAlerts(local);
    },
  };
}
