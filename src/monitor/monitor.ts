import {
  messageOf,
  type ProbeRecord,
  plural,
  type Recorder,
  realSecrets,
  redact,
  type Shared,
  within,
} from "../core/index.ts";
import { type GuardSettings, onlyObserves, type Upstream } from "../guard/index.ts";
import { type Responder, respond, type Send } from "../http/index.ts";
import { type LedgerOptions, openLedger } from "../ledger/index.ts";
import { withoutQuery } from "../wire/index.ts";
import { startAlerts } from "./alerts/alerts.ts";
import type { AlertSettings, HeartbeatSettings } from "./alerts/settings.ts";
import { chainStepsOf } from "./chain-steps.ts";
import { createDashboard } from "./dashboard/dashboard.ts";
import type { Job } from "./jobs/job.ts";
import { startJobs } from "./jobs/start.ts";
import { logCall } from "./log/calls.ts";
import type { Log } from "./log/log.ts";
import { CallMetrics } from "./metrics/calls.ts";
import { METRICS_TYPE, scrape } from "./metrics/scrape.ts";
import { withoutKeys } from "./names.ts";
import { notify } from "./notify.ts";
import { type ScheduledProbes, startScheduledProbes } from "./scheduled-probes/probes.ts";
import type { ScheduledProbe } from "./scheduled-probes/settings.ts";
import { subjectsOf } from "./scheduled-probes/subjects.ts";
import { readTools } from "./tools.ts";
import { createSpanExporter } from "./traces/exporter.ts";
import { traceSettings } from "./traces/settings.ts";

export interface MonitorConfig {
  guard: GuardSettings;
  upstream?: Upstream;
  ledger?: LedgerOptions;
  alerts?: AlertSettings;
  heartbeat?: HeartbeatSettings;
  probes?: ScheduledProbe[];
}

interface Site {
  /** Where people open the dashboard. */
  origin(): string;
  hasToken(): boolean;
}

export interface Monitor {
  record: Recorder;
  recordProbe(record: ProbeRecord): void;
  /** Answers the dashboard, `/status`, `/healthz` and `/metrics`. */
  respond: Responder;
  /** What replicas share, on PostgreSQL. */
  shared?: Shared;
  probes: Pick<ScheduledProbes, "canary" | "begin" | "end">;
  /** Takes on the guard's settings, the alerts and the secrets of a new config. */
  reconfigure(config: MonitorConfig): void;
  /** Logs why, and fires an alert until the next `reconfigure`. */
  reloadFailed(why: string): void;
  /** Stores, exports and delivers what is waiting. Call it once the last call has been recorded. */
  close(): Promise<void>;
}

const PRUNE_SECONDS = 600;
const HEARTBEAT_SECONDS = 60;
const SCRAPE_MS = 2000;
/** For each stage of a shutdown, so that a database which hangs cannot hold it up for good. */
const SHUTDOWN_TIMEOUT_MS = 12_000;

/** Everything that watches the gateway: ledger, logs, metrics, traces, alerts, probes, jobs and dashboard. */
export async function startMonitor(started: MonitorConfig, site: Site, send: Send, log: Log): Promise<Monitor> {
  let config = started;
  let isConfigStale = false;
  // It only grows, since a call in flight or an old conversation may still hold a key that was replaced.
  const secrets = [...(config.ledger?.secrets ?? [])];
  const subjects = (config.probes ?? []).flatMap((probe) => subjectsOf(probe, config.guard, config.upstream));
  const metrics = new CallMetrics();
  const ledger = await openLedger({
    ...config.ledger,
    secrets,
    command: "serve",
    onResult: (each) => metrics.recordResult(each),
  });
  const { reachable, error } = ledger.health();
  if (reachable) log("info", "start", `ledger → ${ledger.location}`);
  else log("error", "ledger", `The ledger ${ledger.location} is down, and will be tried again: ${error}`);
  if (ledger.bodies) log("info", "start", "prompts and replies are stored, since `ledger.bodies` is on");

  const tracing = traceSettings(process.env, (message) => log("warn", "traces", message));
  const spans = tracing && createSpanExporter(tracing, send, log);
  if (tracing) log("info", "start", `traces → ${tracing.endpoint.url.host}`);
  const probes = await startScheduledProbes(subjects, {
    state: ledger.state,
    send,
    log,
    secrets,
    isObserving: () => onlyObserves(config.guard),
  });
  const steps = chainStepsOf(config.guard, config.upstream);
  const alerts = startAlerts(
    config.alerts ?? {},
    { steps, ledger, probes: probes.states, origin: site.origin, isConfigStale: () => isConfigStale },
    send,
    log,
  );
  const dashboard = createDashboard({
    ledger,
    alerts: alerts.state,
    probes: probes.states,
    get settings() {
      return config.guard;
    },
    get upstream() {
      return config.upstream;
    },
    get hasToken() {
      return site.hasToken();
    },
  });

  let failedJobs = 0;
  function onError(job: string, error: unknown): void {
    failedJobs++;
    log("error", "job", `The ${job} job failed: ${messageOf(error)}`, { job });
  }
  const retention: Job = { name: "retention", every: PRUNE_SECONDS, run: () => ledger.prune() };
  const scheduled = [alerts.job, retention, ...probes.jobs, ...heartbeatJobs(config.heartbeat, send)];
  const jobs = await startJobs(scheduled, { ledger, onError }).catch(async (error: unknown) => {
    await ledger.close();
    throw error;
  });

  async function closeLedgerAndAlerts(): Promise<void> {
    await within(SHUTDOWN_TIMEOUT_MS, Promise.all([jobs.stop(), ledger.flush()]));
    // The last calls may be the ones that make an alert fire.
    const lastRound = async (): Promise<unknown> => ledger.health().reachable && alerts.job.run(Date.now());
    await within(SHUTDOWN_TIMEOUT_MS, lastRound()).catch((error: unknown) => onError(alerts.job.name, error));
    await ledger.close();
    const { lost } = ledger.health();
    if (lost > 0) log("error", "ledger", `${plural(lost, "call")} could not be stored.`, { lost });
    await alerts.close();
  }

  return {
    shared: ledger.shared,
    probes,
    record(record) {
      ledger.record(record);
      try {
        const shown = withoutKeys(record, secrets);
        logCall(log, shown);
        metrics.record(shown);
        spans?.record(shown);
      } catch (error) {
        // A user's own rule can return a finding of any shape.
        log("error", "call", `A call was not fully logged, counted or traced: ${messageOf(error)}`, { id: record.id });
      }
    },
    recordProbe: (record) => metrics.recordProbe(record),
    async respond(incoming, outgoing) {
      if (withoutQuery(incoming.path) !== "/metrics") return dashboard(incoming, outgoing);
      const reading = within(SCRAPE_MS, readTools(ledger, Date.now())).catch(() => undefined);
      const [alertsState, probeStates, tools] = await Promise.all([alerts.state(), probes.states(), reading]);
      const text = await scrape(metrics.registry, {
        ledger: ledger.health(),
        alerts: alertsState,
        probes: probeStates,
        tools,
        lostSpans: spans?.lost() ?? 0,
        failedJobs,
      });
      respond(outgoing, 200, { "content-type": METRICS_TYPE }, Buffer.from(text));
    },
    reconfigure(next) {
      alerts.reconfigure(next.alerts ?? {}, chainStepsOf(next.guard, next.upstream));
      secrets.push(...(next.ledger?.secrets ?? []).filter((secret) => !secrets.includes(secret)));
      config = next;
      isConfigStale = false;
    },
    reloadFailed(why) {
      isConfigStale = true;
      const message = `The config was not reloaded, and the old one stays in force. ${redact(why, realSecrets(secrets))}`;
      log("error", "reload", message, { isReloaded: false });
    },
    async close() {
      probes.end();
      await Promise.all([closeLedgerAndAlerts(), spans?.close()]);
    },
  };
}

function heartbeatJobs(heartbeat: HeartbeatSettings | undefined, send: Send): Job[] {
  if (!heartbeat) return [];
  return [{ name: "heartbeat", every: heartbeat.every ?? HEARTBEAT_SECONDS, run: () => notify(send, heartbeat) }];
}
