/**
 * Runs `work` again and again, with a pause before each run, and without keeping the process alive. `work` must not
 * reject. Returns a function that stops it, and resolves once a run that is under way has ended.
 */
export function repeat(pauseMs: number, work: () => Promise<unknown>): () => Promise<unknown> {
  let isStopped = false;
  let running: Promise<unknown> | undefined;
  const timer = setTimeout(() => {
    running = work().finally(() => isStopped || timer.refresh());
  }, pauseMs).unref();
  return async () => {
    isStopped = true;
    clearTimeout(timer);
    return running;
  };
}
