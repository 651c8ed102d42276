/**
 * What replicas know together. Nothing here rejects or keeps a request waiting: without a prompt answer it gives
 * `undefined`, and the policy goes by what this process knows.
 */
export interface Shared {
  /** Counts one call of a run, and gives the run's total on all replicas. */
  countCall(run: string): Promise<RunUsage | undefined>;
  recall<T>(key: string): Promise<Remembered<T> | undefined>;
  /** Resolves once other replicas can recall it, for the callers that need to know. */
  remember<T>(key: string, memory: Remembered<T>): Promise<void>;
}

export interface RunUsage {
  calls: number;
  /** When the run's first call came, in milliseconds since 1970. */
  started: number;
}

export interface Remembered<T> {
  value: T;
  /** When it expires, in milliseconds since 1970. */
  until: number;
}
