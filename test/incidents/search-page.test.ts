// A reader was described as required for research, with no word on its limits. The model made up a search engine's
// URL, got an empty script shell under 200, and invented sources.
import { beforeEach, expect, it } from "vitest";
import { inspect, runAgent, webReader } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { recordingReader } from "../support/recording-network.ts";
import { ARTICLE, page, SCRIPT_SHELL, useProxy, webSite } from "../support/web-site.ts";

const ANSWER = "The highest tide reached 6.42 metres.";
const PAGES = { "/search": page(SCRIPT_SHELL), "/tides": page(ARTICLE) };

beforeEach(() => useProxy());

async function research(reader, address) {
  const { url, calls } = await model(({ request }) =>
    request.turns.at(-1).role === "tool" ? ANSWER : { calls: [{ name: reader.name, arguments: { url: address } }] },
  );
  return {
    result: await runAgent({ model: { url, name: "m" }, prompt: "How high was the tide?", tools: [reader] }),
    calls,
  };
}

it("the rule finds the shell that a plain reader hands on", async () => {
  const url = `${(await webSite(PAGES)).url}/search?q=tides`;
  const call = { id: "1", type: "function", function: { name: "read_url", arguments: JSON.stringify({ url }) } };
  const messages = [
    { role: "user", content: "How high was the tide?" },
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: await (await fetch(url)).text() },
    { role: "assistant", content: ANSWER },
  ];
  expect(inspect({ messages })).toMatchObject([
    { rule: "tool-failure", kind: "script-shell" },
    { rule: "masked-failure", severity: "error" },
    { rule: "ungrounded-claim" },
  ]);
});

it("webReader refuses a search engine's URL before it even resolves the name", async () => {
  const { read, resolved, dialled } = recordingReader();
  const reader = { ...webReader(), execute: ({ url }) => read(url) };
  const { result, calls } = await research(reader, "https://www.google.com/search?q=highest+tide");
  expect(result).toMatchObject({ ok: false, error: { message: expect.stringContaining("cannot search") } });
  expect([resolved, dialled, calls.length]).toEqual([[], [], 1]);
});

it("webReader fails on the shell of a search that it does not know", async () => {
  const { url } = await webSite(PAGES);
  const { result } = await research(webReader({ allow: [url] }), `${url}/search?q=tides`);
  expect(result).toMatchObject({ ok: false, reason: "tool-failed", error: { kind: "script-shell" } });
});

it("a real page is left alone, and every call tells the model the date and the reader's limits", async () => {
  const { url } = await webSite(PAGES);
  const { result, calls } = await research(webReader({ allow: [url] }), `${url}/tides`);
  expect(result).toMatchObject({ ok: true, text: ANSWER, findings: [] });
  expect(calls).toHaveLength(2);
  for (const { request } of calls) {
    const description = expect.stringMatching(/never make one up.*not a search engine.*cannot run JavaScript/);
    expect(request.tools).toMatchObject([{ description, parameters: { required: ["url"] } }]);
    expect(request.turns[0].text).toContain(String(new Date().getFullYear()));
  }
  expect(calls[1].request.turns.at(-1).text).toMatch(/^Tide tables\n\n# Spring tides\nThe highest tide [^<]+$/);
});
