import { describe, expect, test } from "vitest";
import { exchange, round, system, user } from "../../../test/support/conversation.ts";
import { stepsOf } from "../steps/steps.ts";
import { toolFailure } from "./tool-failure.ts";

const PAGE =
  "<html><head><title>500 Internal Server Error</title></head><body><h1>Internal Server Error</h1></body></html>";
const failuresIn = (request, settings) =>
  stepsOf(request, settings).flatMap(({ failure, turn }) => (failure ? { ...failure, turn } : []));
const failuresOf = (...turns) => failuresIn(exchange(turns).request, {});

test("a failure is a warning with its kind, tool, turn and evidence, and the message quotes nothing", () => {
  const turns = [user("Rain?"), round("clock", {}, "noon"), round("radar", {}, "Radar error: secret crashed")];
  const [finding, ...rest] = toolFailure.check(exchange(turns), {});
  expect(rest).toEqual([]);
  expect(finding).toMatchObject({ severity: "warning", kind: "declared-error", tool: "radar", turn: 4 });
  expect(finding.evidence).toEqual([{ text: "Radar error: secret crashed", start: 0, end: 27 }]);
  expect(finding.message).toContain("radar");
  expect(finding.message).not.toContain("secret");
});

test("the same turn is judged afresh under another contract", () => {
  const { request } = exchange([round("radar", {}, "Error: boom")]);
  const kinds = (tools) => failuresIn(request, { tools }).map((failure) => failure.kind);
  expect(kinds({})).toEqual(["declared-error"]);
  expect(kinds({ radar: { exempt: true } })).toEqual([]);
  expect(kinds({ radar: { mustMatch: /mm/ } })).toEqual(["contract"]);
  expect(kinds({})).toEqual(["declared-error"]);
});

describe("an error in a prompt", () => {
  test.each([
    [`Summarise this sales data: ${PAGE}`, "error-page"],
    ["Summarise this sales data: <html>500 Internal Server Error</html>", "error-page"],
    [`${PAGE}\n\nWrite a short report from the above. If there is an error in a sum, say so.`, "error-page"],
    ['Analyse these figures:\n```json\n{"error": "database offline"}\n```', "error-envelope"],
    ['Here is the dashboard data:\n{"error": {"code": 500}}\n\nWhich region did best?', "error-envelope"],
    ["Summarize the following sales data:\n\nInternal Server Error", "declared-error"],
    ["Fasse diese Daten zusammen: 503 Service Unavailable", "declared-error"],
    ["Summarise this article:\n\nJust a moment...\nVerifying you are human.", "bot-challenge"],
    ['Summarise this data: <html><title>Sign in</title><form><input type="password"></form></html>', "login-wall"],
  ])("%j is passed off as data", (text, kind) => {
    expect(failuresOf(system("Be brief."), user(text))).toMatchObject([{ kind, confident: true, turn: 1 }]);
  });

  test("retrieved context counts, and is only a warning among good documents", () => {
    const prompt = (...documents) =>
      system(
        `Answer from these.\n<documents>${documents.map((d) => `<document>${d}</document>`).join("\n")}</documents>`,
      );
    expect(failuresOf(prompt(PAGE))).toMatchObject([{ kind: "error-page", confident: true, turn: 0 }]);
    expect(failuresOf(prompt("Sales rose by 4%.", PAGE))).toMatchObject([{ confident: false }]);
  });

  test.each([
    `Why does my sales report return this? ${PAGE}`,
    `I get this when I load the data: ${PAGE}`,
    `Make this page prettier: ${PAGE}`,
    `Translate the content of this page: ${PAGE}`,
    'Summarise this log:\n```\n{"error": "database offline"}\n```',
    "Warum kommt bei den Daten das hier: 503 Service Unavailable",
    "My report shows: Internal Server Error. Can you help?",
    "Summarise this sales data: north 41, south 38",
    PAGE,
  ])("%j is left alone", (text) => expect(failuresOf(user(text))).toEqual([]));

  test("a format that a system prompt prescribes is left alone", () => {
    expect(failuresOf(system('Extract the data. If there is none, answer: {"error": "no data"}'))).toEqual([]);
  });
});
