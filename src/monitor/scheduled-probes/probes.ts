import { realSecrets, redact, repeat, within } from "../../core/index.ts";
import { type Canary, nameOf } from "../../guard/index.ts";
import type { Send } from "../../http/index.ts";
import type { StateStore } from "../../ledger/index.ts";
import type { Job } from "../jobs/job.ts";
import { nextTick } from "../jobs/schedule.ts";
import type { Log } from "../log/log.ts";
import { createCanary } from "./canary.ts";
import { ProbeResults } from "./results.ts";
import { runScheduledProbe } from "./run-probe.ts";
import type { ScheduledProbe } from "./settings.ts";
import { type ScheduledProbeState, stateOf, titleOf } from "./state.ts";
import type { ProbeSubject } from "./subjects.ts";

export interface ScheduledProbes {
  jobs: Job[];
  canary: Canary;
  /** Never rejects, and does not wait long for a ledger that hangs. */
  states(): Promise<ScheduledProbeState[]>;
  /** Lets the probes run. Call it once the gateway listens, since an agent under test may go through it. */
  begin(): void;
  /** Ends the runs that are under way, and forgets them. */
  end(): void;
}

interface ScheduledProbeOptions {
  state: StateStore;
  send: Send;
  log: Log;
  secrets?: string[];
  /** Nothing is left out of a chain. */
  isObserving(): boolean;
}

const READ_MS = 2000;
const REFRESH_MS = 1000;

export async function startScheduledProbes(
  subjects: ProbeSubject[],
  options: ScheduledProbeOptions,
): Promise<ScheduledProbes> {
  const { send, log } = options;
  const started = Date.now();
  const stopped = new AbortController();
  const canaries = subjects.filter(({ isCanary }) => isCanary);
  const { canary, learn } = createCanary(canaries, (...line) => options.isObserving() || log(...line));
  const results = new ProbeResults(options.state, learn);
  let begin = (): void => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  });

  /** A ledger that is down has its own alert, and meanwhile what is in memory holds. */
  async function refresh(): Promise<void> {
    if (subjects.length > 0) await within(READ_MS, results.refresh()).catch(() => {});
  }

  async function runFor(subject: ProbeSubject): Promise<void> {
    const time = Date.now();
    const run = await runScheduledProbe(subject, send, stopped.signal);
    if (stopped.signal.aborted) return;
    const { verdict, diagnosis } = run;
    const message = redact(run.message, realSecrets(options.secrets ?? []));
    const { probe, hop } = subject;
    const about = { upstream: hop && nameOf(hop), model: hop?.model };
    const line = `probe ${titleOf({ name: probe.name, ...about })}: ${verdict}. ${message}`;
    log(verdict === "pass" ? "info" : "error", "probe", line, { probe: probe.name, ...about, verdict, diagnosis });
    await results.add(subject.id, time, { ...run, message });
  }

  /** At a tick of the schedule every subject is due. At a start, only one that has no fresh pass. */
  async function runDue(probe: ScheduledProbe, tick: number): Promise<void> {
    await Promise.all([begun, refresh()]);
    const due = subjects.filter((subject) => {
      const result = results.get(subject.id);
      if (subject.probe !== probe || stopped.signal.aborted) return false;
      return !result || nextTick(probe, result.time) <= tick || (result.verdict !== "pass" && result.time < tick);
    });
    const ends = await Promise.allSettled(due.map(runFor));
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  const scheduled = [...new Set(subjects.map(({ probe }) => probe))];
  for (const { name, cron, timezone } of scheduled) log("info", "start", `probe ${name} → at ${cron} in ${timezone}`);
  await refresh();
  // Replicas must agree on which upstreams are left out.
  const stopRefreshing = canaries.length > 0 ? repeat(REFRESH_MS, () => results.refresh().catch(() => {})) : undefined;

  return {
    jobs: scheduled.map((probe) => ({
      name: `probe:${probe.name}`,
      cron: probe.cron,
      timezone: probe.timezone,
      atStart: true,
      run: (tick) => runDue(probe, tick),
    })),
    canary,
    async states() {
      await refresh();
      return subjects.map((subject) => {
        const state = stateOf(subject, results.get(subject.id), started, Date.now());
        const isLeftOut = !options.isObserving() && canary(state.upstream ?? "", state.model)?.works === false;
        return subject.isCanary ? { ...state, isLeftOut } : state;
      });
    },
    begin,
    end() {
      stopped.abort();
      void stopRefreshing?.();
      begin();
    },
  };
}
