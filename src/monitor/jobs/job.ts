import type { Ledger } from "../../ledger/index.ts";
import type { Schedule } from "./schedule.ts";

export type Job = Schedule & {
  /** The same on every replica. */
  name: string;
  /** The start of this process is a tick too. */
  atStart?: boolean;
  /** A tick is skipped while the one before still runs. `tick` is the time at which it was due. */
  run(tick: number): unknown;
};

export interface JobsOptions {
  ledger: Pick<Ledger, "postgresUrl" | "state">;
  /** A job threw, or its tick could not be queued. */
  onError(job: string, error: unknown): void;
}

/** Jobs that are on their schedules. */
export interface Jobs {
  /** Waits for the jobs that are running. Call it before closing the ledger. */
  stop(): Promise<void>;
}

/** Where a job goes when its tick has come. */
export interface Runner extends Jobs {
  submit(job: Job, tick: number): Promise<void>;
}
