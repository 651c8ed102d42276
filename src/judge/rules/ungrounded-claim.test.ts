import { expect, test } from "vitest";
import { assistant, call, exchange, round, system, tool, user } from "../../../test/support/conversation.ts";
import { ungroundedClaim } from "./ungrounded-claim.ts";

const asked = [user("What does the lamp cost?"), round("price", { item: "lamp" }, '{"price": 48.2}')];
const CLAIM = "It costs $731.";
const check = (made) => ungroundedClaim.check(made, {});

test("gives one warning, with each specific in the evidence and none in the message", () => {
  expect(check(exchange(asked, "It costs $731, see https://shop.example/lamp."))).toEqual([
    {
      severity: "warning",
      message: expect.stringMatching(/^The reply states 1 figure, 1 URL that no tool result or prompt holds\. \D+$/),
      evidence: [
        { text: "731", start: 10, end: 13 },
        { text: "https://shop.example/lamp", start: 19, end: 44 },
      ],
    },
  ]);
});

test.each([
  ["the tool result holds it", exchange(asked, "It costs $48.20.")],
  ["there is no tool result", exchange([user("Guess.")], CLAIM)],
  ["the system prompt holds it", exchange([system("Lamps are $731."), ...asked], CLAIM)],
  ["the user said it", exchange([...asked, user("Is it 731?")], CLAIM)],
  ["a tool's description holds it", exchange(asked, CLAIM, { tools: [tool("price", "At most 731.")] })],
  ["a call that worked set it", exchange([...asked, round("set", { price: 731 }, "ok")], CLAIM)],
  ["the reply's own call sets it", exchange(asked, { text: CLAIM, calls: [call("set", { price: 731 })] })],
  ["an earlier answer said it", exchange([...asked, assistant(CLAIM), user("Again?")], CLAIM)],
  ["it is the date of the call", exchange(asked, { text: "Checked on 7 March 2025.", time: Date.UTC(2025, 2, 7) })],
  ["a prompt has media", exchange([{ role: "user", text: "", hasMedia: true }, ...asked], CLAIM)],
  ["a result has media", exchange([round("shot", {}, "", { hasMedia: true })], CLAIM)],
  ["history is hidden", exchange(asked, CLAIM, { hiddenHistory: true })],
  ["the provider ran a tool", exchange(asked, { text: CLAIM, serverActions: ["web_search"] })],
  ["the provider ran one earlier", exchange([...asked, { ...assistant(""), serverActions: ["web_search"] }], CLAIM)],
])("is silent when %s", (_, made) => expect(check(made)).toEqual([]));

test.each([
  ["its own words within this request", [...asked, assistant("Perhaps $731.")]],
  ["a call that was refused", [...asked, round("set", { price: 731 }, "denied", { flagged: true })]],
])("the model cannot ground a claim in %s", (_, turns) => expect(check(exchange(turns, CLAIM))).toHaveLength(1));

test("today's date gives the days that are left, and no other figure", () => {
  const turns = [round("permit", {}, '{"ends": "2025-12-30"}')];
  const flagged = (text) => check(exchange(turns, { text, time: Date.UTC(2025, 10, 14) })).length > 0;
  expect(["It ends in 46 days.", "It ends in 52 days.", "Fees rose 14%."].map(flagged)).toEqual([false, true, true]);
});
