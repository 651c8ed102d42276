// Never told the date, a model presented three-year-old facts as current and dated its report accordingly.
import OpenAI from "openai";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { guardedFetch, runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";

const PROMPT = "Write a short report on the battery market.";
const DATE_LINE = /^Today is Tuesday,? 17 June 2031\. Your training data is older/;
const reportOf = (year) => `This year (${year}) the battery market keeps growing.`;

/** It believes the prompt, and otherwise its training. */
const dating = ({ request }) => reportOf(/Today is .*?(\d{4})/.exec(request.turns[0].text)?.[1] ?? 2028);

async function report(dateLine: boolean) {
  const { url, calls } = await model(dating);
  const rules: string[] = [];
  const send = guardedFetch({ dateLine, onFinding: ({ rule }) => rules.push(rule) });
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", fetch: send });
  const { choices } = await client.chat.completions.create({
    model: "small",
    messages: [{ role: "user", content: PROMPT }],
  });
  return { text: choices[0].message.content, rules, opening: calls[0].request.turns[0].text };
}

describe("the wrong year", () => {
  beforeEach(() => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date(2031, 5, 17, 12) });
    return () => vi.useRealTimers();
  });

  it("is reported when the model is not told the date", async () => {
    expect(await report(false)).toEqual({ text: reportOf(2028), rules: ["stale-date"], opening: PROMPT });
  });

  it("is mended by the date line", async () => {
    expect(await report(true)).toEqual({ text: reportOf(2031), rules: [], opening: expect.stringMatching(DATE_LINE) });
  });

  it("does not come up in runAgent, which always sends that line", async () => {
    const { url, calls } = await model(dating);
    expect(await runAgent({ model: { url, name: "small" }, prompt: PROMPT })).toMatchObject({
      text: reportOf(2031),
      findings: [],
    });
    expect(calls[0].request.turns[0].text).toMatch(DATE_LINE);
  });
});
