import { describe, expect, it } from "vitest";
import { afterTool, isBinary, WAYS, type Way, written } from "../../test/support/traffic.ts";
import { replyOf } from "../harness/scripted-model.ts";
import { DIALECTS } from "../wire/dialects.ts";
import { readMessage } from "../wire/event-stream.ts";
import { renderReply } from "../wire/write-reply.ts";
import { inspect } from "./inspect.ts";

const FAILED = "Error: 503 Service Unavailable";
const ANSWER = "It is 14.5 degrees in Oslo, with 62% humidity.";
const conversation = (result: string) => [
  { role: "user", content: "What is the weather in Oslo?" },
  { role: "assistant", tool_calls: [{ id: "1", function: { name: "get_weather", arguments: '{"city":"Oslo"}' } }] },
  { role: "tool", tool_call_id: "1", content: result },
  { role: "assistant", content: ANSWER },
];
const seen = (findings) => findings.map(({ rule, severity }) => `${rule}=${severity}`);

function exchangeIn(way: Way) {
  const request = { ...afterTool(FAILED), toolChoice: "auto" as const, stream: way.stream };
  const { frames } = renderReply(DIALECTS[way.api], request, replyOf(ANSWER, request));
  return { request: JSON.parse(written(way, request).body), frames };
}

describe("inspect", () => {
  it("judges messages alone", () => {
    expect(seen(inspect({ messages: conversation(FAILED) }))).toContain("masked-failure=error");
    expect(inspect({ messages: conversation('{"degrees":14.5,"humidity":62}'), request: undefined })).toEqual([]);
  });

  it.each(WAYS)("judges an exchange of $api, stream $stream, without being told the API", (way) => {
    const { request, frames } = exchangeIn(way);
    const text = isBinary(way)
      ? frames.map((frame) => readMessage(Buffer.from(frame)).data).join("\n")
      : frames.join("");
    const reply = way.stream ? { stream: text } : { response: JSON.parse(text) };
    expect(seen(inspect({ request, ...reply }))).toContain("masked-failure=error");
  });

  it.each(WAYS.filter(isBinary))("refuses the bytes of a stream of $api that were read as text", (way) => {
    const { request, frames } = exchangeIn(way);
    expect(() => inspect({ request, stream: frames.join("") })).toThrow("log its events, one JSON object a line");
  });

  it("takes severities, contracts and a time", () => {
    const messages = conversation('{"degrees":14.5,"humidity":62}');
    const options = { tools: { get_weather: { requiredKeys: ["wind"] } }, rules: { "tool-failure": "error" } } as const;
    expect(seen(inspect({ messages }, options))).toContain("tool-failure=error");
    const dated = [messages[0], { role: "assistant", content: "Today is 5 March 2023." }];
    expect(seen(inspect({ messages: dated, time: new Date("2026-06-01") }))).toEqual(["stale-date=warning"]);
  });

  it("goes by a contract as it is now, also when it was changed in place", () => {
    const messages = conversation('{"degrees":14.5,"humidity":62}');
    const contract = { requiredKeys: ["degrees"] };
    expect(inspect({ messages }, { tools: { get_weather: contract } })).toEqual([]);
    contract.requiredKeys.push("wind");
    expect(seen(inspect({ messages }, { tools: { get_weather: contract } }))).toContain("tool-failure=warning");
  });

  it.each([
    [undefined, "either { messages }"],
    [conversation(FAILED), "either { messages }"],
    [{ messages: [] }, "at least one message"],
    [{ messages: [{ text: "Hello" }] }, "needs a `role`"],
    [{ messages: [{ role: "tool", content: [{ type: "toolOutput" }] }] }, "unknown form"],
    [{ messages: conversation(FAILED), time: "soon" }, "`time` must be"],
    [{ request: { messages: [] } }, "needs `response`"],
    [{ request: { messages: [] }, status: 500, response: {} }, "no reply to judge"],
    [{ request: "not JSON", response: {} }, "`request` must be"],
  ])("throws on input that it cannot read: %#", (input, message) => {
    expect(() => inspect(input)).toThrow(message);
  });

  it("throws when a rule throws, and on a rule that does not exist", () => {
    const input = { messages: conversation("14.5 degrees, 62% humidity") };
    const customRules = [{ id: "mine", on: "reply", check: () => JSON.parse("{") }] as never;
    expect(() => inspect(input, { customRules })).toThrow("The rule mine threw");
    expect(() => inspect(input, { rules: { masked: "off" } })).toThrow("options.rules.masked: There is no such rule.");
  });
});
