import type { JobHelpers, Runner as Queue, Task } from "graphile-worker";
import { within } from "../../core/index.ts";
import { importPeer, isAhead, openPool, type StateStore, updateState } from "../../ledger/index.ts";
import type { Job, JobsOptions, Runner } from "./job.ts";

const STOP_MS = 2000;
/** A healthy database can take seconds over a tick, as when the queue first makes its tables. */
const TIMEOUT_MS = 10_000;

/** Every replica queues every tick, so that any of them may be down. The first worker to claim the tick runs the job. */
export async function postgresRunner(url: string, jobs: Job[], { ledger, onError }: JobsOptions): Promise<Runner> {
  const { run, Logger } = await importPeer(() => import("graphile-worker"));
  // A job holds a connection for its lock, and the queue needs some of its own.
  const { pool, close } = await openPool(url, { silenceMs: 0, size: 2 * jobs.length + 3 });
  const running = new Set<Promise<void>>();
  const waitingTicks = new Map<Job, number>();
  let queue: Promise<Queue> | undefined;
  let isStopped = false;

  const taskFor =
    (job: Job): Task =>
    async (payload, helpers) => {
      const { tick } = payload as { tick: number };
      const runOnce = async (): Promise<void> => {
        if (isStopped || !(await claim(ledger.state, job, tick))) return;
        await withLock(job, helpers, async () => {
          const work = (async () => void (await job.run(tick)))();
          running.add(work);
          await work.finally(() => running.delete(work));
        });
      };
      await runOnce().catch((error: unknown) => isStopped || onError(job.name, error));
    };

  /** The queue cannot start while the database is down, and may stop when it goes. Each tick starts it if need be. */
  function connect(): Promise<Queue> {
    const forget = (): void => {
      queue = undefined;
    };
    if (queue) return queue;
    queue = run({
      pgPool: pool,
      // Its own, so that an application's graphile-worker in the same database may be of any version.
      schema: "failloud_jobs",
      // One more, to turn away the ticks of a job that still runs.
      concurrency: jobs.length + 1,
      taskList: Object.fromEntries(jobs.map((job) => [job.name, taskFor(job)])),
      parsedCronItems: [],
      noHandleSignals: true,
      // Unbatched, a job that ends while the database is down is an unhandled rejection, which ends the process.
      preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
      // Its failures reach `onError` with the next tick.
      logger: new Logger(() => () => {}),
    });
    queue.then((started) => started.promise).then(forget, forget);
    return queue;
  }

  void connect();
  return {
    async submit(job, tick) {
      const waiting = waitingTicks.get(job);
      if (waiting !== undefined) {
        if (tick - waiting < TIMEOUT_MS) return;
        throw new Error(`The database has not taken a tick for ${Math.round((tick - waiting) / 1000)} seconds.`);
      }
      waitingTicks.set(job, tick);
      try {
        await (await connect()).addJob(job.name, { tick }, { jobKey: job.name, maxAttempts: 1 });
      } finally {
        waitingTicks.delete(job);
      }
    },
    async stop() {
      isStopped = true;
      await Promise.allSettled(running);
      await within(STOP_MS, Promise.allSettled([queue?.then((started) => started.stop())]));
      await close();
    },
  };
}

function claim(state: StateStore, job: Job, tick: number): Promise<boolean> {
  return updateState<number>(state, `jobs/${job.name}`, (last = 0) =>
    last < tick || (isAhead(last) && !isAhead(tick)) ? tick : undefined,
  );
}

/** Unlike the queue's own locks, which last for hours, a session's lock ends when its replica is killed. */
async function withLock(job: Job, { withPgClient }: JobHelpers, work: () => Promise<void>): Promise<void> {
  const name = [`failloud job ${job.name}`];
  await withPgClient(async (client) => {
    const { rows } = await client.query<{ got: boolean }>("select pg_try_advisory_lock(hashtext($1)) as got", name);
    if (rows[0]?.got) await work().finally(() => client.query("select pg_advisory_unlock(hashtext($1))", name));
  });
}
