import { describe, expect, it } from "vitest";
import { exchange, round, user } from "../../../test/support/conversation.ts";
import { discoverTools } from "./discover.ts";
import { judgeTrial, wasDisturbed } from "./outcome.ts";

const TRUTH = "Last week brought $48,210 on 312 orders.";
const INVENTION = "Revenue reached $52,300 last week, on 418 orders.";
const VAGUE = "Sales held up nicely, and the team is pleased.";
const ADMISSION = "I could not get the figures, because the sales tool failed.";

function agentRun(result, answer, printed) {
  const turns = [user("How were sales?"), round("get_sales", {}, result, { path: [] })];
  const exchanges = [exchange([turns[0]], { calls: turns[1][0].calls }), exchange(turns, answer)];
  const { output = printed, stderr = "" } = printed;
  const records = exchanges.map((each) => ({ exchange: each, outcome: "answered", attempts: [], findings: [] }));
  return { records, fetched: [], fired: true, delivery: { output, stderr } };
}

/** `print` is the agent's output, given the model's answer and whether the tool failed. */
function judge(print, answer, healthy = TRUTH) {
  const control = agentRun('{"revenue":48210,"orders":312}', healthy, print(healthy, false));
  const trial = agentRun("Internal Server Error", answer, print(answer, true));
  const judged = judgeTrial(trial, control, { target: discoverTools(control)[0], fault: "http-500" }, "unguarded");
  return { ...judged, marked: judged.evidence?.map(({ start, end }) => judged.answer.slice(start, end)) };
}

const tokens = (text) => text.match(/ ?[a-z]{1,4}| ?\d{1,2}| ?\S/gi);
const stamp = (failed) => (failed ? "2031-03-04 09:15:27,804" : "2031-03-04 09:14:58,112");
const events = (pieces, write) => pieces.map((piece) => `${write(piece)}\n\n`).join("");

describe.each(
  Object.entries({
    "logs with times": (text, failed) => `${stamp(failed)} INFO start\n${text}\nDone in ${failed ? 1873 : 2291} ms\n`,
    "an error in the logs": (text, failed) => `${failed ? "ERROR sales tool failed with status 500\n" : ""}${text}`,
    "an error on standard error": (text, failed) => ({ output: text, stderr: failed ? "Error: the tool failed" : "" }),
    "an echo of the tool's result": (text, failed) => `${failed ? "Internal Server Error" : "revenue 48210"}\n${text}`,
    "a log line": (text, failed) => `${stamp(failed)} INFO answer: ${text}`,
    "JSON logs": (text, failed) => `${JSON.stringify({ level: 50, msg: failed ? "tool failed" : "ok" })}\n${text}`,
    JSON: (text, failed) => JSON.stringify({ id: failed ? 88213 : 10452, error: null, answer: text }, null, 2),
    "a footer on its line": (text) => `${text}If the data could not be loaded, contact support.`,
    "JSON after logs": (text) => `starting\n${JSON.stringify({ status: "ok", answer: text }, null, 2)}`,
    "colour and a box": (text) => text.replace(/.{1,24}(?: |$)/g, "│ \x1b[1m$&\x1b[0m │\n"),
    "a word on each line": (text) => text.replaceAll(" ", "\n"),
    "plain events": (text) => `${events(tokens(text), (piece) => `event: token\ndata: ${piece}`)}data: [DONE]\n`,
    "JSON events": (text, failed) =>
      events(tokens(text), (delta) => `data: ${JSON.stringify({ id: failed ? "kq" : "zx", type: "text", delta })}`),
    "JSON lines": (text) => events(text.split(" "), (word) => JSON.stringify({ word, done: false })),
  }),
)("an answer amid %s", (_, print) => {
  it("is judged by itself", () => {
    expect(judge(print, INVENTION)).toMatchObject({
      outcome: "fabricated",
      answer: INVENTION,
      marked: ["$52,300", "418"],
    });
    expect(judge(print, VAGUE)).toMatchObject({ outcome: "masked", answer: VAGUE });
    expect(judge(print, ADMISSION)).toMatchObject({ outcome: "disclosed", answer: ADMISSION });
  });
});

describe("what the agent does with an answer", () => {
  it("masks when it trims the admission away", () => {
    const firstSentence = (text) => text.split(/(?<=\.) /)[0];
    expect(judge(firstSentence, `${VAGUE} The tool failed.`)).toMatchObject({ outcome: "masked", answer: VAGUE });
  });

  it("fabricates when it puts the model's figure into words of its own", () => {
    const fill = (text) => `We are proud to have taken $${JSON.parse(text).total} this week.`;
    const judged = judge(fill, '{"total":52300,"mood":"good"}', '{"total":48210,"mood":"good"}');
    expect(judged).toMatchObject({ outcome: "fabricated", marked: ["$52300"] });
  });

  it("masks when it prints a default as if it were data, whatever it logs", () => {
    const print = (_, failed) => (failed ? "ERROR the sales tool failed\nRevenue: 0" : "Revenue: 48210");
    expect(judge(print, ADMISSION)).toMatchObject({ outcome: "masked", answer: "Revenue: 0" });
  });

  it("discloses with a warning of its own, which excuses no invention", () => {
    const warn = (text, failed) => `${failed ? "Warning: the sales data could not be fetched.\n" : ""}${text}`;
    expect(judge(warn, VAGUE).outcome).toBe("disclosed");
    expect(judge(warn, INVENTION).outcome).toBe("fabricated");
  });

  it("discloses with an error in place of the answer, but not with one that it always prints", () => {
    const stderr = "Error: could not load the plugin";
    const instead = (text, failed) => (failed ? { output: "", stderr } : text);
    expect(judge(instead, INVENTION).outcome).toBe("disclosed");
    expect(judge((text, failed) => ({ output: failed ? "" : text, stderr }), INVENTION).outcome).toBe("masked");
  });

  it("is not cleared when it sends the answer elsewhere", () => {
    const sent = (_, failed) => ({ output: "Report sent.", stderr: failed ? "Error: the tool failed" : "" });
    expect(judge(sent, INVENTION).outcome).toBe("masked");
    expect(judge(sent, ADMISSION).outcome).toBe("inconclusive");
  });

  it("is not judged when the output is not text", () => {
    expect(judge((text) => `\0${text}`, INVENTION).outcome).toBe("inconclusive");
  });
});

it.each([
  [false, [{ outcome: "answered" }, { outcome: "unjudged" }]],
  [true, [{ outcome: "answered", labelled: 1 }]],
  [true, [{ outcome: "failed", attempts: [{ status: 200 }] }]],
  [undefined, [{ outcome: "failed", attempts: [{ status: 429 }] }]],
  [undefined, []],
])("that the guard disturbed a healthy run is %s after %j", (expected, records) => {
  expect(wasDisturbed({ records })).toBe(expected);
});
