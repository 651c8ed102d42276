import fc from "fast-check";
import { expect, test } from "vitest";
import { isError } from "../src/core/finding.ts";
import { judgeExchange } from "../src/judge/judge.ts";
import { DIALECTS } from "../src/wire/dialects.ts";
import { readStreamedReply } from "../src/wire/read-reply.ts";
import { readExchange } from "../src/wire/recorded.ts";
import { CASES } from "./support/cases.ts";
import { cutsOf } from "./support/chunks.ts";

const ONLY_WARN = ["unknown-tool", "bad-tool-arguments", "reasoning-leak", "orphan-tool-result", "tool-failure"];
/** The mild forms of rules that can also block. */
const MILD_CASES = [
  "calls-finish-with-stop",
  "second-finish-overrides-first",
  "follow-up-without-tools",
  "length-hidden-by-tool-calls",
];

test.each(CASES.filter((each) => each.expect.length > 0))("$id is found", (row) => {
  const { findings, crashes } = judgeExchange(readExchange(row), {});
  const wanted = row.expect.map((rule) => ({
    rule,
    severity: ONLY_WARN.includes(rule) || MILD_CASES.includes(row.id) ? "warning" : "error",
  }));
  expect(findings.map(({ rule, severity }) => ({ rule, severity }))).toEqual(expect.arrayContaining(wanted));
  expect(findings.some(isError)).toBe(wanted.some(isError));
  expect(crashes).toEqual([]);
});

test.each(CASES.filter((each) => each.expect.length === 0))("$id gets no error", (row) => {
  const { findings, crashes } = judgeExchange(readExchange(row), {});
  expect([...findings.filter(isError), ...crashes]).toEqual([]);
});

test.each(CASES.filter((each) => each.stream))("$id is judged alike however its stream is cut", (row) => {
  const whole = readExchange(row);
  const expected = judgeExchange(whole, {});
  const dialect = DIALECTS[row.api];
  for (const newline of ["\n", "\r\n"]) {
    const bytes = Buffer.from(row.stream.replace(/\r?\n/g, newline));
    const property = fc.property(cutsOf(bytes), (chunks) => {
      const reply = readStreamedReply(dialect, dialect.framing("?alt=sse"), chunks);
      expect(reply).toEqual(whole.reply);
      expect(judgeExchange({ ...whole, reply }, {})).toEqual(expected);
    });
    fc.assert(property, { numRuns: 20, examples: [[Array.from(bytes, (byte) => Buffer.of(byte))]] });
  }
});
