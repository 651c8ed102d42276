import { expect, it } from "vitest";
import { assistant, call, exchange, round, user } from "../../test/support/conversation.ts";
import { newResults, withHosted } from "./tool-results.ts";

const DOWN = "Error: connect ECONNREFUSED 10.0.0.1:443";
const resultsOf = (turns, settings = {}) => newResults(exchange([user("Go."), ...turns]).request, settings);

it.each([
  ["the last round", [round("get_a", {}, DOWN), round("get_b", {}, "It is 17.")], ["get_b good"]],
  ["a round before the start of the answer", [round("get_a", {}, DOWN), assistant("Well,")], ["get_a broken"]],
  ["nothing that was answered", [round("get_a", {}, DOWN), assistant("It failed."), user("Oh.")], undefined],
  ["a tool that said nothing as doubtful", [round("get_sales", {}, "")], ["get_sales doubtful"]],
])("takes %s", (_name, turns, expected) => {
  expect(resultsOf(turns)?.map(({ tool, outcome }) => `${tool} ${outcome}`)).toEqual(expected);
});

it("says nothing of results that no rule has judged", () => {
  expect(resultsOf([round("get_a", {}, "Fine.")], { rules: { "tool-failure": "off" } })).toBeUndefined();
});

it("tells two equal results of one round apart, and knows them again in a trimmed history", () => {
  const [asking, result] = round("get_a", {}, DOWN);
  const last = [user("Again."), asking, result, result];
  const identities = (turns) => resultsOf(turns).map(({ identity }) => identity);
  const [first, second] = identities([assistant("Hello."), ...last]);
  expect(first).not.toEqual(second);
  expect(identities(last)).toEqual([first, second]);
});

it("adds the results of tools that the provider ran", () => {
  const { request, reply } = exchange([user("Go.")], { hosted: [{ call: call("get_sales"), result: { text: DOWN } }] });
  expect(withHosted(undefined, { request, settings: {} }, [{ reply, crashes: [] }])).toMatchObject([
    { tool: "get_sales", outcome: "broken" },
  ]);
});
