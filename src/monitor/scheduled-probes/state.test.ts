import { expect, it } from "vitest";
import { isFailing, stateOf } from "./state.ts";

const MINUTE = 60_000;
const probe = { name: "research", cron: "0 * * * *", timezone: "UTC", timeout: 270, needle: {} };

it.each([
  ["pass", 65, "pass", false],
  ["pass", 66, "overdue", true],
  ["fail", 1, "fail", true],
  ["inconclusive", 1, "inconclusive", true],
  [undefined, 5, "pending", false],
  [undefined, 6, "overdue", true],
])("an hourly probe's %s is, after %i minutes, %s", (verdict, minutes, expected, failing) => {
  const state = stateOf({ id: "research", probe }, verdict && { verdict, message: "", time: 0 }, 0, minutes * MINUTE);
  expect([state.state, isFailing(state)]).toEqual([expected, failing]);
});
