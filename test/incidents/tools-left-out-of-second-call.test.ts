// After the tool results the request carried no schemas, and the user received raw tool-call markup.
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { guardedFetch, runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { SALES_TOOL, salesTool } from "../support/library.ts";

const PROMPT = "Compare the sales of May and June.";
const ANSWER = "Both months had sales of 1200 euros.";

/** It needs two rounds. With no tools on offer, its server does not parse the call. */
function twoRounds({ request: { turns, tools } }) {
  const month = ["May", "June"][turns.filter(({ role }) => role === "tool").length];
  if (!month) return ANSWER;
  const call = { name: "get_sales", arguments: { month } };
  return tools.length > 0 ? { calls: [call] } : `<tool_call>\n${JSON.stringify(call)}\n</tool_call>`;
}

async function handWrittenLoop(url: string, send: typeof fetch, keepsTools: boolean) {
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "key", fetch: send });
  const messages = [{ role: "user", content: PROMPT }];
  for (;;) {
    const tools = keepsTools || messages.length === 1 ? [{ type: "function", function: SALES_TOOL }] : undefined;
    const { message } = (await client.chat.completions.create({ model: "small", messages, tools })).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: '{"euros":1200}' });
  }
}

describe("tools left out of the second call", () => {
  it("reach the user as markup, unless the call is guarded", async () => {
    const { url } = await model(twoRounds);
    expect(await handWrittenLoop(url, fetch, false)).toContain("<tool_call>");
    const rules: string[] = [];
    const send = guardedFetch({ onFinding: ({ rule }) => rules.push(rule) });
    await expect(handWrittenLoop(url, send, false)).rejects.toThrow("tool-markup-leak");
    expect(rules).toEqual(["tool-markup-leak", "tools-dropped"]);
  });

  it("are not reported once the loop sends them", async () => {
    const findings = [];
    const send = guardedFetch({ onFinding: (finding) => findings.push(finding) });
    expect(await handWrittenLoop((await model(twoRounds)).url, send, true)).toBe(ANSWER);
    expect(findings).toEqual([]);
  });

  it("cannot happen in runAgent", async () => {
    const { url, calls } = await model(twoRounds);
    const tools = [salesTool(() => ({ euros: 1200 }))];
    expect(await runAgent({ model: { url, name: "small" }, prompt: PROMPT, tools })).toMatchObject({
      text: ANSWER,
      findings: [],
    });
    expect(calls.map(({ request }) => request.tools)).toEqual([[SALES_TOOL], [SALES_TOOL], [SALES_TOOL]]);
  });
});
