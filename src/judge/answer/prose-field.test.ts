import { expect, it } from "vitest";
import { proseFieldOf } from "./prose-field.ts";

const ADVICE = "Give the dog one tablet a day.";

it.each([
  [{ advice: ADVICE, answer: "one tablet" }, ["answer"]],
  [{ title: "Is the dog well?", advice: ADVICE }, ["advice"]],
  [{ result: { kind: "Card", data: { advice: ADVICE } } }, ["result", "data", "advice"]],
  [{ answer: "今天天气很好。" }, ["answer"]],
  [{ shop: "Fernhill Foods Ltd.", street: "12 Old Mill Lane", sql: "SELECT name FROM pets;" }, undefined],
  [{ pets: [{ advice: ADVICE }] }, undefined],
  [[ADVICE], undefined],
])("the prose of %j is at %j", (data, path) => {
  expect(proseFieldOf(data, undefined, 100)).toEqual(path);
});

it.each([
  [{ maxLength: 130 }, true],
  [{ maxLength: 129 }, false],
  [{ anyOf: [{ maxLength: "40" }, { type: "null" }] }, false],
  [{ pattern: "^.*$" }, false],
  [{ $ref: "#/$defs/Advice" }, false],
])("a field of %j has room: %s", (advice, hasRoom) => {
  const schema = { $defs: { Card: { properties: { advice } } } };
  expect(proseFieldOf({ card: { advice: ADVICE } }, schema, 100) !== undefined).toBe(hasRoom);
});
