import { expect, test } from "vitest";
import { assistant, exchange, round, system, tool, user } from "../../test/support/conversation.ts";
import { judgeExchange, judgeTranscript } from "./judge.ts";
import { RULES } from "./rules/index.ts";

const withRule = (check) =>
  judgeExchange(exchange([user("Hi")], "Hello"), { customRules: [{ id: "mine", on: "reply", check }] });

test("a severity can be changed or turned off", () => {
  const judge = (severity) =>
    judgeExchange(exchange([user("Hi")], ""), { rules: { "empty-reply": severity } }).findings;
  expect(judge("warning")).toMatchObject([{ rule: "empty-reply", severity: "warning" }]);
  expect(judge("off")).toEqual([]);
});

test("a custom rule's finding gets its id and keeps only known fields", () => {
  const seen = { severity: "error", message: "No.", evidence: [{ text: "He", start: 0, end: 2 }] };
  expect(withRule(() => [{ ...seen, rule: "other", size: 1n }])).toEqual({
    findings: [{ rule: "mine", ...seen }],
    crashes: [],
  });
});

test.each([
  () => JSON.parse("{"),
  () => undefined,
  () => "error",
  () => [null],
  () => ({ severity: "error", message: "No." }),
  () => [{ severity: "fatal", message: "No." }],
  () => [{ severity: "error" }],
  () => [{ severity: "error", message: "No.", tool: {} }],
  () => [{ severity: "error", message: "No.", evidence: "text" }],
  () => [{ severity: "error", message: "No.", evidence: ["text"] }],
  async () => [],
  () => Promise.reject(new Error("late")),
])("a custom rule that throws or returns rubbish is a crash: %s", (check) => {
  expect(withRule(check)).toEqual({ findings: [], crashes: [{ rule: "mine", error: expect.any(String) }] });
});

test("each assistant turn is judged by the turns before it", () => {
  const turns = [
    user("Hi"),
    assistant("<think>Hm.</think>Hello"),
    user("Use <think> tags."),
    assistant("<think>Hm.</think>Yes"),
  ];
  expect(judgeTranscript(exchange(turns).request, {}).findings).toMatchObject([{ rule: "reasoning-leak", turn: 1 }]);
});

test("the wire rules read each turn of a long transcript a fixed number of times", () => {
  const others = ["tool-failure", "masked-failure", "unbacked-action", "ungrounded-claim", "stale-date"];
  const rules = Object.fromEntries(RULES.filter(({ id }) => others.includes(id)).map(({ id }) => [id, "off"]));
  const readsPerTurn = (rounds) => {
    let reads = 0;
    const counting = { get: (turn, key) => ++reads && turn[key] };
    const answers = ["Hm.</think>Yes.", "<tool_call>{}", "", "Error: no"];
    const body = Array.from({ length: rounds }, (_, index) => [
      ...round("look", {}, "7"),
      assistant(answers[index % 4]),
    ]);
    const turns = [user("Go."), ...body.flat()].map((turn) => new Proxy(turn, counting));
    expect(judgeTranscript(exchange(turns, "", { tools: [tool("look")] }).request, { rules }).crashes).toEqual([]);
    return reads / turns.length;
  };
  // Both sizes are within the look-back, whose bound would hide a rule that rereads the history.
  expect(readsPerTurn(250)).toBeLessThan(1.1 * readsPerTurn(25));
});

test("a reply in a long transcript sees a bounded history, with the system prompt and the request in it", () => {
  const rounds = Array.from({ length: 1500 }, (_, index) => round("look", { index }, "7"));
  const seen = [];
  const check = ({ request }) => seen.push([...request.turns]) && [];
  const rules = Object.fromEntries(RULES.map(({ id }) => [id, "off"]));
  const { request } = exchange([system("Be brief."), user("Go."), ...rounds]);
  judgeTranscript(request, { rules, customRules: [{ id: "spy", on: "reply", check }] });

  expect(seen).toHaveLength(1500);
  expect(Math.max(...seen.map((turns) => turns.length))).toBeLessThanOrEqual(800);
  expect(seen.at(-1).slice(0, 2)).toEqual([system("Be brief."), user("Go.")]);
  expect(seen.at(-1).slice(-400)).toEqual(request.turns.slice(-402, -2));
});
