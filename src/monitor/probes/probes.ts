import { realSecrets, redact, within } from "../../core/index.ts";
import { type Canary, nameOf } from "../../guard/index.ts";
import type { Send } from "../../http/index.ts";
import type { StateStore } from "../../ledger/index.ts";
import type { Job } from "../jobs/job.ts";
import { nextTick } from "../jobs/schedule.ts";
import type { Log } from "../log/log.ts";
import { createCanary } from "./canary.ts";
import { Results } from "./results.ts";
import { runProbe } from "./run-probe.ts";
import type { ProbeSettings } from "./settings.ts";
import { type ProbeState, stateOf, titleOf } from "./state.ts";
import type { Subject } from "./subjects.ts";

export interface Probes {
  jobs: Job[];
  canary: Canary;
  /** Never rejects, and does not wait long for a ledger that hangs. */
  states(): Promise<ProbeState[]>;
  /** Lets the probes run. Call it once the gateway listens, since an agent under test may go through it. */
  begin(): void;
  /** Ends the runs that are under way, and forgets them. */
  end(): void;
}

interface ProbesOptions {
  state: StateStore;
  send: Send;
  log: Log;
  secrets?: string[];
  /** Nothing is left out of a chain. */
  isObserving: boolean;
}

const READ_MS = 2000;

export async function startProbes(subjects: Subject[], options: ProbesOptions): Promise<Probes> {
  const { send, log } = options;
  const started = Date.now();
  const stopped = new AbortController();
  const canaries = options.isObserving ? [] : subjects.filter(({ isCanary }) => isCanary);
  const { canary, learn } = createCanary(canaries, log);
  const results = new Results(options.state, learn);
  let begin = (): void => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  });

  /** A ledger that is down has its own alert, and meanwhile what is in memory holds. */
  async function refresh(): Promise<void> {
    if (subjects.length === 0) return;
    await within(
      READ_MS,
      results.refresh().catch(() => {}),
    );
  }

  async function runFor(subject: Subject): Promise<void> {
    const time = Date.now();
    const outcome = await runProbe(subject, send, stopped.signal);
    if (stopped.signal.aborted) return;
    const { verdict, diagnosis } = outcome;
    const message = redact(outcome.message, realSecrets(options.secrets ?? []));
    const { probe, hop } = subject;
    const about = { upstream: hop && nameOf(hop), model: hop?.model };
    const line = `probe ${titleOf({ name: probe.name, ...about })}: ${verdict}. ${message}`;
    log(verdict === "pass" ? "info" : "error", "probe", line, { probe: probe.name, ...about, verdict, diagnosis });
    await results.add(subject.id, time, { ...outcome, message });
  }

  /** At a tick of the schedule every subject is due. At a start, only one that has no fresh pass. */
  async function runDue(probe: ProbeSettings, tick: number): Promise<void> {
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
  if (canaries.length > 0) void results.follow(stopped.signal);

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
        const isLeftOut = canary(state.upstream ?? "", state.model)?.works === false;
        return subject.isCanary ? { ...state, isLeftOut } : state;
      });
    },
    begin,
    end() {
      stopped.abort();
      begin();
    },
  };
}
