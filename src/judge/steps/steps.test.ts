import { expect, test } from "vitest";
import { stepsOf } from "./steps.ts";

const failuresIn = (request, settings) =>
  stepsOf(request, settings).flatMap(({ failure, turn }) => (failure ? { ...failure, turn } : []));

const TEXT = "<html><title>502 Bad Gateway</title><h1>502 Bad Gateway</h1></html>";
const kindsOf = (result, settings = {}) =>
  failuresIn({ turns: [{ role: "tool", text: TEXT, tool: "fetch_page", ...result }] }, settings).map(
    ({ kind, confident }) => `${kind} ${confident}`,
  );

test("a verdict that is remembered for a text is not given to another tool, flag or contract", () => {
  for (let round = 0; round < 2; round++) {
    expect(kindsOf({})).toEqual(["error-page true"]);
    expect(kindsOf({ tool: "bash" })).not.toContain("error-page true");
    expect(kindsOf({}, { tools: { fetch_page: { exempt: true } } })).toEqual([]);
    expect(kindsOf({ text: "Mild." })).toEqual([]);
    expect(kindsOf({ text: "Mild.", flagged: true })).toHaveLength(1);
  }
});

test("a list that grows, or that is asked about with other contracts, is judged anew", () => {
  const request = { turns: [{ role: "tool", text: "Mild.", tool: "fetch_page" }] };
  expect(failuresIn(request, {})).toEqual([]);
  request.turns.push({ role: "tool", text: TEXT, tool: "fetch_page" });
  expect(failuresIn(request, {})).toMatchObject([{ kind: "error-page", turn: 1 }]);
  expect(failuresIn(request, { tools: { fetch_page: { exempt: true } } })).toEqual([]);
});

test("a contract is found by its tool's name, or else by the longest pattern", () => {
  const [exempt, strict] = [{ exempt: true }, {}];
  expect(kindsOf({}, { tools: { "fetch_*": exempt } })).toEqual([]);
  expect(kindsOf({}, { tools: { "get_*": exempt } })).toEqual(["error-page true"]);
  expect(kindsOf({}, { tools: { "*": exempt, "f*_page": strict } })).toEqual(["error-page true"]);
  expect(kindsOf({}, { tools: { "fetch_page*": strict, fetch_page: exempt } })).toEqual([]);
});

test("a declared kind outranks the name", () => {
  expect(kindsOf({ tool: "radar", text: "" })).toEqual(["empty true"]);
  expect(kindsOf({ tool: "radar", text: "" }, { tools: { radar: { kind: "browser" } } })).toEqual([]);
  expect(kindsOf({ tool: "sandbox" }, { tools: { sandbox: { kind: "web" } } })).toEqual(["error-page true"]);
});
