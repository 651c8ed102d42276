import type { Ledger } from "../../ledger/ledger.ts";

export interface Job {
  /** The same on every replica. */
  name: string;
  /** Seconds between ticks. Ticks fall on multiples of it since 1970, so replicas agree on them. */
  every: number;
  /** A tick is skipped while the one before still runs. */
  run(): unknown;
}

export interface JobsOptions {
  ledger: Pick<Ledger, "postgresUrl" | "state">;
  /** A job threw, or its tick could not be queued. */
  onError(job: string, error: unknown): void;
}

/** What `startJobs(jobs, options)` in `start.ts` resolves to. */
export interface Jobs {
  /** Waits for the jobs that are running. Call it before closing the ledger. */
  stop(): Promise<void>;
}

/** Where a job goes when its tick has come. `tick` is the time at which it was due. */
export interface Runner extends Jobs {
  submit(job: Job, tick: number): Promise<void>;
}
