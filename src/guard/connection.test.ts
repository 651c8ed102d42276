import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Connection } from "./connection.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (seconds: number) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

// Silence is limited to 10 seconds and the deadline is at 60. After its `gaps`, the upstream sends nothing more.
it.each([
  ["no first byte", { gaps: [] }, "10: it sent nothing for 10 seconds"],
  ["no first byte from the last upstream", { gaps: [], isLast: true }, "60: the deadline passed"],
  ["a late first byte from the last upstream", { gaps: [25], isLast: true }, "35: it sent nothing for 10 seconds"],
  ["a trickle", { gaps: [9, 9, 9] }, "37: it sent nothing for 10 seconds"],
  ["a trickle that the client has not seen", { gaps: Array(8).fill(9) }, "60: the deadline passed"],
  ["a trickle that the client sees", { gaps: Array(8).fill(9), isSeen: true }, "82: it sent nothing for 10 seconds"],
  ["a slow client", { gaps: [1], isSeen: true, reading: 95 }, "106: it sent nothing for 10 seconds"],
])("stops at the right second after %s", async (_name, { gaps, isLast = false, isSeen, reading = 0 }, expected) => {
  const started = performance.now();
  const stops = [];
  async function* body() {
    for (const gap of gaps) yield await pass(gap);
    await new Promise(() => {});
  }
  const send = async ({ signal }) => {
    const note = () => stops.push(`${(performance.now() - started) / 1000}: ${signal.reason.message}`);
    signal.addEventListener("abort", note);
    return { status: 200, headers: {}, body: body() };
  };
  const call = {
    send,
    incoming: new AbortController(),
    settings: { fallbacks: [], timeouts: { silence: 10 } },
  };
  const connection = new Connection(call, { url: new URL("http://127.0.0.1") });
  connection.limitTime(started + 60_000, isLast);
  void connection.run({}, async (response) => {
    for await (const _ of response.body) {
      if (isSeen) connection.replyStarted();
      if (reading > 0) await pass(reading);
    }
  });
  await vi.advanceTimersByTimeAsync(200_000);
  expect(stops).toEqual([expected]);
});
