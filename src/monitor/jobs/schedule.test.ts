import { expect, it } from "vitest";
import { nextTick } from "./schedule.ts";

it.each([
  ["0 7 * * *", "UTC", "2030-01-10T07:00:00.000Z", "2030-01-11T07:00:00.000Z"],
  ["0 7 * * *", "Europe/Oslo", "2030-01-10T00:00:00.000Z", "2030-01-10T06:00:00.000Z"],
  ["0 7 * * *", "Europe/Oslo", "2030-07-10T00:00:00.000Z", "2030-07-10T05:00:00.000Z"],
  ["* * * * * *", "UTC", "2030-01-10T00:00:00.999Z", "2030-01-10T00:00:01.000Z"],
  // The night on which 02:30 comes twice, and the one on which it never does.
  ["30 2 * * *", "Europe/Oslo", "2027-10-31T00:30:00.000Z", "2027-11-01T01:30:00.000Z"],
  ["30 2 * * *", "Europe/Oslo", "2027-03-28T00:00:00.000Z", "2027-03-28T01:00:00.000Z"],
])("%s in %s comes after %s at %s", (cron, timezone, after, next) => {
  expect(new Date(nextTick({ cron, timezone }, Date.parse(after))).toISOString()).toBe(next);
});
