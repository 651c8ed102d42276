const KEEP_ALIVE_MS = 60_000;

/**
 * Runs `work` with a signal of its own that follows `signal`. On an abort it rejects at once with the reason, whether
 * or not `work` listens.
 */
export async function untilAborted<T>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => T | PromiseLike<T>,
): Promise<T> {
  signal.throwIfAborted();
  // A derived signal adds no listener to its source, so any amount of parallel work can share one.
  const own = AbortSignal.any([signal]);
  // Timers behind signals do not hold the process, which would exit in silence if `work` waited on nothing.
  const keepAlive = setInterval(() => {}, KEEP_ALIVE_MS);
  let onAbort = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      onAbort = () => reject(own.reason);
      own.addEventListener("abort", onAbort);
      Promise.resolve(work(own)).then(resolve, reject);
    });
  } finally {
    clearInterval(keepAlive);
    own.removeEventListener("abort", onAbort);
  }
}

/** What `work` gives, or `undefined` if that takes too long. The work itself goes on. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
