import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Paced } from "./paced.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const BODY = Buffer.alloc(2 ** 21, "abcdefg");

async function sendTo(secondsPerWrite: number) {
  const got = [];
  const client = {
    start() {},
    write(chunk) {
      got.push(chunk);
      return new Promise<void>((resolve) => setTimeout(resolve, secondsPerWrite * 1000));
    },
    end: vi.fn((chunk) => got.push(chunk)),
    abort: vi.fn(),
  };
  const paced = new Paced(client, new AbortController().signal);
  paced.end(BODY);
  await vi.runAllTimersAsync();
  await paced.ending;
  const [ends, aborts] = [client.end, client.abort].map(({ mock }) => mock.calls.length);
  return { isWhole: Buffer.concat(got).equals(BODY), isUnread: paced.isUnread, ends, aborts };
}

it("waits for a client that reads slowly, however long the whole takes", async () => {
  expect(await sendTo(59)).toEqual({ isWhole: true, isUnread: false, ends: 1, aborts: 0 });
});

it("drops a client that reads nothing for a minute", async () => {
  expect(await sendTo(61)).toEqual({ isWhole: false, isUnread: true, ends: 0, aborts: 1 });
});
