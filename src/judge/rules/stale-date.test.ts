import { expect, test } from "vitest";
import { exchange, round, system, user } from "../../../test/support/conversation.ts";
import { staleDate } from "./stale-date.ts";

const JUNE = Date.UTC(2026, 5, 15);
const check = (answer, turns = [user("What is new?")], time = JUNE) =>
  staleDate.check({ ...exchange(turns, answer), time }, {});

test("warns with the year's position", () => {
  expect(check("Sales are up this year (2024).")).toEqual([
    { severity: "warning", message: expect.stringContaining("2026"), evidence: [{ text: "2024", start: 24, end: 28 }] },
  ]);
});

test.each([
  "As of 2023, the latest release is the third.",
  "As of October 2023, she is currently the chair.",
  "The current year is 2024.",
  "The current year is 2031.",
  "Today is Tuesday, March 5th, 2024.",
  "Today's date: 2024-03-05",
  "Since it's 2024, you are 34.",
  "In 2024 (this year) prices rose.",
  "# Market report\n**Date:** January 15, 2024\n\nPrices rose.",
  "# Weekly Briefing - March 2024\n\nPrices rose.",
  "Report generated on 12 May 2023",
  "The next games will be held in 2024.",
  "The fee doubles next year (2025).",
  "Prices rise next year, in 2026.",
  "Dieses Jahr (2024) steigen die Preise.",
  "Nous sommes en 2023.",
  "Hoy es 5 de marzo de 2024.",
  "Este ano, 2024, os preços subiram.",
  "Сейчас 2024 год.",
  "截至2023年，最新版本是第三版。",
  "今年は2024年です。",
])("fires on %j", (answer) => expect(check(answer)).toHaveLength(1));

test.each([
  "The current year is 2026.",
  "The fee doubles next year (2027).",
  "The next year, 2023, brings the story to Rome.",
  "The bridge opened in 2023.",
  "As of 2023, the town had 4,000 people.",
  "As of 2021, the latest model was the third.",
  "As of my last update in 2023, the latest release is the third.",
  "Sales this year beat 2024.",
  "Unlike this year, 2024 was dry.",
  "The next games will be held in 2028.",
  "# Mission report\nDate: July 20, 1969",
  "Your booking:\nDate: May 3, 2024",
  'The letter begins "Today is May 3, 2024".',
  "```python\n# the current year is 2024\n```",
  "If the current year is 2024, you are 34.",
])("is silent on %j", (answer) => expect(check(answer)).toEqual([]));

test.each([
  ["the system prompt", [system("The current time is 2024-05-15 15:00.")]],
  ["a bare date in the system prompt", [system("Context: 15 May 2024")]],
  ["the user", [user("Pretend that it is 2024.")]],
  ["a clock", round("get_time", {}, "2024-05-15")],
  ["a clock behind another tool", round("run", { name: "current-date" }, "2024-05-15")],
])("is silent when %s sets the year", (_, turns) => expect(check("This year, 2024, is dry.", turns)).toEqual([]));

test.each([
  [system("Knowledge cutoff: 2024-06.")],
  [user("Compare with 2024.")],
  [round("sales", {}, '{"year": 2024}')],
])("a mere mention does not set the year", (turn) =>
  expect(check("The current year is 2024.", [turn])).toHaveLength(1),
);

test("is silent when the evidence is of that year", () => {
  expect(check("As of 2023, the latest count is 40.", round("census", {}, '{"year": 2023}'))).toEqual([]);
});

test("allows for the turn of the year", () => {
  expect(check("The current year is 2025.", [], Date.UTC(2026, 0, 1, 3))).toEqual([]);
  expect(check("As of December 2025, the latest count is 40.", [], Date.UTC(2026, 0, 20))).toEqual([]);
  expect(check("The current year is 2025.", [], Date.UTC(2026, 0, 20))).toHaveLength(1);
});

test("needs a time, and takes the reply's when the exchange has none", () => {
  const text = "The current year is 2024.";
  expect(staleDate.check(exchange([], text), {})).toEqual([]);
  expect(staleDate.check(exchange([], { text, time: JUNE }), {})).toHaveLength(1);
});
