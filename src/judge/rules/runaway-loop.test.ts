import { expect, test } from "vitest";
import { assistant, call, exchange, round, user } from "../../../test/support/conversation.ts";
import { runawayLoop } from "./runaway-loop.ts";

const poll = () => round("status", {}, "pending");
const codex = (id, state) => round("exec_command", { cmd: "make" }, `Chunk ID: ${id}\nProcess ${state}\nOutput:\nok`);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const after = (rounds) => exchange([user("Wait for the job."), ...rounds]);

test.each([
  ["past the ceiling", after(times(21, poll)), ["error"]],
  ["two calls by turns", after(times(42, (index) => round(`tool_${index % 2}`, {}, "same"))), ["error"]],
  ["a last call with no result", after([...times(21, poll), assistant("", call("status"))]), ["error"]],
  ["polling with a tool that sleeps", after(times(30, () => [poll(), round("sleep", {}, "ok")]).flat()), ["warning"]],
  ["polling in a shell", after(times(30, () => round("bash", { command: "sleep 9; ls out" }, "a"))), ["warning"]],
  ["polling with a wait", after(times(30, () => round("status", { waitSeconds: 9 }, "pending"))), ["warning"]],
  ["polling without end", after(times(501, () => round("wait_for_job", {}, "pending"))), ["error"]],
  ["a header that differs each time", after(times(21, (index) => codex(index, "exited with code 0"))), ["error"]],
  ["a command that is still running", after(times(30, (index) => codex(index, "running with session ID 7"))), []],
  [
    "progress beside a result",
    after(times(30, (index) => round("job", {}, `{"message":"${index}%","result":null}`))),
    [],
  ],
  ["at the ceiling", after(times(20, poll)), ["warning"]],
  ["three repeats", after(times(3, poll)), ["warning"]],
  ["two repeats", after(times(2, poll)), []],
  ["results that change", after(times(30, (index) => round("status", {}, `${index}%`))), []],
  ["screenshots", after(times(30, () => round("screenshot", {}, "", { hasMedia: true }))), []],
  ["a loop before the latest request", after([...times(30, poll), user("Stop.")]), []],
])("%s", (_name, given, severities) => {
  expect(runawayLoop.check(given, {}).map(({ severity }) => severity)).toEqual(severities);
});

test.each([{ repeats: 3 }, { rounds: 3 }])("the ceiling can be set: %o", (loop) => {
  expect(runawayLoop.check(after(times(4, poll)), { loop })).toMatchObject([{ severity: "error", tool: "status" }]);
  expect(runawayLoop.check(after(times(3, poll)), { loop })).toMatchObject([{ severity: "warning" }]);
});
