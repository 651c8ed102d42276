import { availableParallelism, cpus, loadavg } from "node:os";

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
export const rounded = (value: number): number => Number(value.toPrecision(3));

/** Prints a figure beside its target. A miss makes the exit status 1. */
export function check(what: string, value: number, most: number): void {
  console.log(`${value <= most ? "met   " : "MISSED"} ${what}: ${rounded(value)}, target at most ${rounded(most)}`);
  if (!(value <= most)) process.exitCode = 1;
}

/** In milliseconds. CPU time is the whole process's, and holds on a busy machine. */
export async function timed(work: () => unknown): Promise<{ wall: number; cpu: number }> {
  const [started, before] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(before);
  return { wall: performance.now() - started, cpu: (user + system) / 1000 };
}

export function machine(): string {
  return `${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}`;
}
