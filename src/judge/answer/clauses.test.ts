import { expect, it } from "vitest";
import { clausesOf } from "./clauses.ts";

it.each([
  [["It rains.", "Stay in", "but call."]],
  [["Ask Dr. Lund, e.g. by mail.", "She knows."]],
  [["1. Boil 12.5 l.", "Wait."]],
])("splits %j", (clauses) => expect(clausesOf(clauses.join(" ")).map(({ text }) => text)).toEqual(clauses));
