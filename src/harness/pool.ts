/** Works through `jobs` with `width` under way at once, until `signal` aborts. Results are in the jobs' order. */
export async function runPool<Job, Result>(
  jobs: Job[],
  width: number,
  signal: AbortSignal,
  work: (job: Job) => Promise<Result | undefined>,
): Promise<Result[]> {
  const results: (Result | undefined)[] = [];
  const queue = jobs.entries();
  const worker = async (): Promise<void> => {
    for (const [index, job] of queue) if (!signal.aborted) results[index] = await work(job);
  };
  await Promise.all(Array.from({ length: width }, worker));
  return results.filter((result) => result !== undefined);
}
