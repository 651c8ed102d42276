import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { startJobs } from "./start.ts";

beforeEach(() => void vi.useFakeTimers({ now: 4000 }));
afterEach(() => void vi.useRealTimers());

async function ticksOf(every, work, milliseconds) {
  const [ticks, errors] = [[], []];
  const run = () => ticks.push(Date.now() / 1000) && work();
  const jobs = await startJobs([{ name: "job", every, run }], { ledger: {}, onError: (name) => errors.push(name) });
  await vi.advanceTimersByTimeAsync(milliseconds);
  await Promise.all([jobs.stop(), vi.advanceTimersByTimeAsync(milliseconds)]);
  return { ticks, errors };
}

it("runs a job on each multiple of its period, until it is stopped", async () => {
  expect(await ticksOf(100, () => {}, 300_000)).toEqual({ ticks: [100, 200, 300], errors: [] });
});

it("skips the ticks of a job that still runs", async () => {
  const slow = () => new Promise((resolve) => setTimeout(resolve, 15_000));
  expect((await ticksOf(10, slow, 50_000)).ticks).toEqual([10, 30, 50]);
});

it("reports a job that throws, and goes on", async () => {
  expect(await ticksOf(10, () => JSON.parse("{"), 20_000)).toEqual({ ticks: [10, 20], errors: ["job", "job"] });
});

it("runs a job on cron, and at the start if it asks", async () => {
  const ticks = [];
  const job = {
    name: "job",
    cron: "*/2 * * * *",
    timezone: "UTC",
    atStart: true,
    run: (tick) => ticks.push(tick / 1000),
  };
  const jobs = await startJobs([job], { ledger: {}, onError: () => {} });
  await vi.advanceTimersByTimeAsync(300_000);
  await jobs.stop();
  expect(ticks).toEqual([4, 120, 240]);
});
