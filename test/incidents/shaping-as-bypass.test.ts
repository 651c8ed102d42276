// Text was trimmed after it was classified. The result still held a forbidden pattern, or too little to be useful.
import { describe, expect, it } from "vitest";
import { runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { callThenSay, SALES_TOOL, salesTool } from "../support/library.ts";

const FORBIDDEN = /internal forecast/i;

async function deliver(answer: string) {
  const { url, calls } = await model(callThenSay(answer));
  const result = await runAgent({
    model: { url, name: "small" },
    prompt: "How were sales in May?",
    tools: [salesTool(() => ({ euros: 1200 }))],
    output: { classifiers: [{ forbid: FORBIDDEN }], shapers: [{ dropSentences: FORBIDDEN }, "plain-text"] },
  });
  expect(calls.map(({ request }) => request.tools)).toEqual([[SALES_TOOL], [SALES_TOOL]]);
  return result;
}

describe("shaping as a bypass", () => {
  it.each([
    [
      "still holds the pattern",
      "The internal forecast was lower. Sales beat the *internal* forecast.",
      "fail",
      "forbidden-pattern",
    ],
    ["gains the pattern", "Sales were 1200 euros, above the **internal** forecast.", "pass", "forbidden-pattern"],
    ["has too little left", "Good news! Sales beat the internal forecast.", "fail", "too-little-left"],
  ])("is suppressed when the shaped text %s", async (_name, answer, initialVerdict, kind) => {
    const result = await deliver(answer);
    expect(result).toMatchObject({
      ok: false,
      reason: "suppressed",
      findings: [{ rule: "output-guard", kind }],
      output: { initialVerdict, finalVerdict: "fail", disposition: "suppressed" },
    });
    expect(result.output.shapingApplied).not.toEqual([]);
  });

  it("is not suspected when shaping really mends the text", async () => {
    expect(
      await deliver(
        "In May:\n- sales were **1200** euros\n- nothing was returned.\n\nThe internal forecast was lower.",
      ),
    ).toMatchObject({
      text: "In May: sales were 1200 euros; nothing was returned.",
      findings: [],
      output: {
        initialVerdict: "fail",
        shapingApplied: ["drop-sentences", "plain-text"],
        finalVerdict: "pass",
        disposition: "shaped",
      },
    });
  });
});
