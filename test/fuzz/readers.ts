import fc from "fast-check";
import { Splitter } from "../../src/commands/scan/files/splitter.ts";
import { blankReply } from "../../src/core/exchange.ts";
import { describeCrash } from "../../src/core/finding.ts";
import { DEFAULT_SETTINGS } from "../../src/guard/settings.ts";
import { StreamGate } from "../../src/guard/stream-gate.ts";
import { judgeExchange } from "../../src/judge/judge.ts";
import { htmlText } from "../../src/library/tools/web/html-text.ts";
import { APIS, DIALECTS } from "../../src/wire/dialects.ts";
import { nestsDeeperThan } from "../../src/wire/json-outline.ts";
import { liftReply, liftRequest } from "../../src/wire/text-calls/lift.ts";
import { assistant, exchange, round, system, tool, user } from "../support/conversation.ts";
import { TEXT_AGENTS } from "../support/text-agents.ts";

/** Something that reads foreign text, with the pieces that mean something to it. It throws when it crashes. */
export interface Reader {
  name: string;
  tokens: string[];
  read(text: string): unknown;
}

const split = (text: string): string[] => text.split("¦");
const BLANKS = split(" ¦\n¦\r\n¦\t¦\n\n¦a¦é¦\ud83d¦\0");
const JSON_PARTS = [...BLANKS, ...split('{¦}¦[¦]¦"¦\\¦\\"¦,¦:¦1¦null¦{}¦[]¦{"a":¦"x"¦NaN¦{"log":{"entries":[¦//¦```')];
const HTML = [
  ...BLANKS,
  ...split("<¦>¦</¦<!--¦-->¦<![CDATA[¦&¦&amp;¦&#x110000;¦=¦\"¦<p ¦<a href='/x'>¦<a href='//['>¦<div hidden>¦<br>"),
  ...split("<input type=password>¦<meta http-equiv=refresh content='0;url=/x'>¦<ol start=1e99>¦<td colspan=99999999>"),
  ..."html title script style div p a h1 ul li table tr td pre s form nav main svg noscript template button"
    .split(" ")
    .flatMap((name) => [`<${name}>`, `</${name}>`]),
  ...split("Sign in¦404¦Not found¦Just a moment...¦We use cookies¦Enable JavaScript¦Access denied¦$5"),
];
const WRAPPED = [
  ...JSON_PARTS,
  ...split("{'a': ¦'¦b'¦(¦)¦None¦Result(content=¦text=¦meta=None ¦{'__proto__': ¦{\"content\":¦{\"error\":¦<result>"),
  ...split(
    "</result>¦```json\n¦HTTP/1.1 500 x\n¦Title: ¦URL Source: https://a.example\n¦Markdown Content:\n¦# ¦[x](¦|",
  ),
  ...split(
    'Error: ¦Traceback (most recent call last):\n¦  File "a", line 1\n¦    at f (a:1:1)\n¦exit code ¦-¦*¦.¦/¦$ ',
  ),
];
const PROSE = [
  ...BLANKS,
  ...split(
    "1¦0¦,¦.¦. ¦-¦%¦$¦:¦/¦|¦*¦`¦```¦\"¦'¦(¦[¦{¦<¦2024-01-01¦ May ¦ km¦one ¦hundred ¦I have sent ¦not ¦and ¦The ",
  ),
  ...split('failed ¦A¦Oslo ¦https://a.example/¦@¦<think>¦</think>¦<tool_call>¦{"name":"fetch"¦fetch(¦Action: ¦Error: '),
];

const TOOLS = [tool("fetch"), tool("send_email")];

function judge(result: string, answer: string): void {
  const turns = [user("What does the report say?"), round("fetch", { url: "https://a.example" }, result)];
  const { crashes } = judgeExchange({ ...exchange(turns, answer, { tools: TOOLS }), time: 1.8e12 }, {});
  if (crashes.length > 0) throw new Error(crashes.map(describeCrash).join("\n"));
}

function chunksOf(text: string): Buffer[] {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / 100) }, (_, at) => bytes.subarray(at * 100, at * 100 + 100));
}

function streamReader(api: (typeof APIS)[number]): Reader {
  const dialect = DIALECTS[api];
  const pieces = ["Hi ", " ", "\n", "<", "<tool_call>", "`", "Error: ", "[", '{"name":', "fetch"];
  const calls = [{ id: "a", name: "fetch", arguments: '{"a":1}' }];
  const frames = dialect.writeStream({ ...blankReply(), text: pieces.join(""), calls }, "m", pieces);
  return {
    name: `a stream of ${api}`,
    tokens: [...frames.map(String), ...split("\n¦\r¦data: ¦data: x\n¦: ping\n\n¦{")],
    read(text) {
      const { request } = exchange([user("Hello.")], "", { tools: TOOLS });
      const gate = new StreamGate(dialect, dialect.framing("?alt=sse"), request, DEFAULT_SETTINGS);
      for (const chunk of chunksOf(text)) {
        gate.push(chunk);
        if (gate.hasSafeBytes) gate.takeSafe();
      }
      gate.end();
      const { crashes } = judgeExchange({ request, reply: gate.reply }, {});
      if (crashes.length > 0) throw new Error(crashes.map(describeCrash).join("\n"));
    },
  };
}

const WRITTEN = [
  ...JSON_PARTS,
  ...split(
    '\nAction: get_weather\nAction Input: ¦\nObservation: ¦\nThought:¦\nAnswer: ¦{"action": "¦Tool Name: a\n¦one of [',
  ),
  ...split(
    '<code>¦</code>¦```py\n¦get_weather(¦final_answer(¦(¦)¦\'¦f"¦"""¦a = ¦a += a\n¦#¦def a(¦a_b¦Last output from code snippet:\n',
  ),
  ...split(
    "Error:\n¦Error:\nError executing tool 'a' with arguments ¦\nNow let's retry¦Calling tools:\n[¦Code execution failed at line '",
  ),
  ...split(
    "<get_weather>¦<a>¦<args>¦<attempt_completion>¦<result>¦] Result:¦<tool_call>¦<tool_response>¦<tools>¦## a\n",
  ),
];

function textCallReader([name, agent]: [string, (typeof TEXT_AGENTS)[string]]): Reader {
  return {
    name: `calls written for ${name}`,
    tokens: WRITTEN,
    read(text) {
      const later = [assistant(text), user(text), assistant(`<code>${text}`), user(text)];
      const turns = [...agent.turns(text).toSpliced(1, 0, system(text)), ...later];
      const { request, reply } = exchange(turns, text);
      liftReply(liftRequest(request, { messages: turns.map(({ role, text }) => ({ role, content: text })) }), reply);
    },
  };
}

const ANSWER = "It was 42.5 km on 3 May, and “Oslo” won.";

export const SPLITTER: Reader = {
  name: "a log for scan",
  tokens: JSON_PARTS,
  read(text) {
    const splitter = new Splitter();
    return [...chunksOf(text).flatMap((chunk) => splitter.push(chunk)), ...splitter.end()];
  },
};

export const READERS: Reader[] = [
  { name: "a page as a tool's result", tokens: HTML, read: (text) => judge(`<html><body>${text}`, ANSWER) },
  { name: "a page for the web reader", tokens: HTML, read: (text) => htmlText(text, new URL("https://a.example")) },
  { name: "a wrapped result", tokens: WRAPPED, read: (text) => judge(text, ANSWER) },
  { name: "prose as a result", tokens: PROSE, read: (text) => judge(text, ANSWER) },
  { name: "an answer", tokens: PROSE, read: (text) => judge("Oslo had 17 mm of rain.", text) },
  { name: "an answer after a failure", tokens: PROSE, read: (text) => judge("Error: connect ECONNREFUSED", text) },
  {
    name: "a request",
    tokens: JSON_PARTS,
    read: (text) => nestsDeeperThan(Buffer.from(`{"messages":[${text}]}`), 256),
  },
  SPLITTER,
  ...APIS.map(streamReader),
  ...Object.entries(TEXT_AGENTS).map(textCallReader),
];

export function soupOf({ tokens }: Reader, maxLength: number, minLength = 0): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...tokens), { minLength, maxLength, size: "max" }).map((parts) => parts.join(""));
}

/** A start, a piece to repeat and an end: the shape of input that makes a parser slow. */
export function pumpsOf(reader: Reader): fc.Arbitrary<[string, string, string]> {
  return fc.tuple(soupOf(reader, 3), soupOf(reader, 2, 1), soupOf(reader, 2));
}

export function pumped([start, piece, end]: [string, string, string], length: number): string {
  return start + piece.repeat(Math.ceil(length / piece.length)) + end;
}
