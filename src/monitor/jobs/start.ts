import type { Job, Jobs, JobsOptions, Runner } from "./job.ts";
import { nextTick } from "./schedule.ts";

/** A timer counts neither sleep nor a clock that is set, so it looks at the clock at least this often. */
const MAX_WAIT_MS = 60_000;

/** Runs each job once per tick: in this process, or on PostgreSQL in one of the replicas. Missed ticks are not made up. */
export async function startJobs(jobs: Job[], options: JobsOptions): Promise<Jobs> {
  const { postgresUrl } = options.ledger;
  const runner = postgresUrl
    ? await (await import("./postgres-runner.ts")).postgresRunner(postgresUrl, jobs, options)
    : localRunner();
  const timers = new Map<Job, NodeJS.Timeout>();

  function wait(job: Job, due: number): void {
    const now = Date.now();
    if (now >= due) runner.submit(job, due).catch((error: unknown) => options.onError(job.name, error));
    const next = nextTick(job, now);
    timers.set(job, setTimeout(wait, Math.min(next - now, MAX_WAIT_MS), job, next));
  }

  for (const job of jobs) wait(job, job.atStart ? Date.now() : Infinity);
  return {
    async stop() {
      for (const timer of timers.values()) clearTimeout(timer);
      await runner.stop();
    },
  };
}

function localRunner(): Runner {
  const running = new Map<Job, Promise<unknown>>();
  return {
    async submit(job, tick) {
      if (running.has(job)) return;
      const work = (async () => job.run(tick))();
      running.set(job, work);
      await work.finally(() => running.delete(job));
    },
    async stop() {
      await Promise.allSettled(running.values());
    },
  };
}
