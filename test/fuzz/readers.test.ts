import fc from "fast-check";
import { expect, test } from "vitest";
import { Splitter } from "../../src/commands/scan/files/splitter.ts";
import { parsePythonRepr } from "../../src/core/python-repr.ts";
import { unwrap } from "../../src/judge/results/unwrap.ts";
import { cutsOf } from "../support/chunks.ts";
import { pumped, pumpsOf, READERS, SPLITTER, soupOf } from "./readers.ts";
import { fuzz } from "./support.ts";

test.each(READERS)("$name is read without a crash, however jumbled", (reader) =>
  fuzz(
    fc.property(soupOf(reader, 30), (text) => void reader.read(text)),
    100,
  ),
);

// Long enough to overflow a stack or a spread. How time grows is measured by bench/growth.ts.
test.each(READERS)("$name is read to its end, however repetitive", (reader) =>
  fuzz(
    fc.property(pumpsOf(reader), (pump) => void reader.read(pumped(pump, 150_000))),
    3,
  ),
);

test("a jumbled log gives the same rows however it is cut", () => {
  const split = (chunks) => {
    const splitter = new Splitter();
    return [...chunks.flatMap((chunk) => splitter.push(chunk)), ...splitter.end()];
  };
  const logs = soupOf(SPLITTER, 30).chain((text) => cutsOf(Buffer.from(text)));
  return fuzz(
    fc.property(logs, (chunks) => void expect(split(chunks)).toEqual(split([Buffer.concat(chunks)]))),
    300,
  );
});

const text = fc.string({ unit: fc.constantFrom(..."'\"\\\n\t{}[]():,= an1é") });

function repr(value) {
  if (typeof value === "string") {
    const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
    const escaped = value.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\t", "\\t");
    return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
  }
  if (Array.isArray(value)) return `[${value.map(repr).join(", ")}]`;
  if (typeof value !== "object" || !value) return { null: "None", true: "True", false: "False" }[value] ?? `${value}`;
  return `{${Object.entries(value).map(([key, each]) => `${repr(key)}: ${repr(each)}`)}}`;
}

test("a Python repr is read as the value that it shows", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(text, fc.integer(), fc.constantFrom(null, true, false, -0.5, 1e21)),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(text, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  return fuzz(
    fc.property(value, (data) => void expect(parsePythonRepr(repr({ data }))).toEqual({ data })),
    200,
  );
});

test("a result comes out of any few wrappers as it went in", () => {
  const wrapper = fc.constantFrom(
    (inner) => JSON.stringify({ content: [{ type: "text", text: inner }], isError: false }),
    (inner) => JSON.stringify({ result: inner }),
    (inner) => repr({ output: inner }),
    (inner) => `HTTP/1.1 200 OK\ncontent-type: text/plain\n\n${inner}`,
  );
  const property = fc.property(text, fc.array(wrapper, { maxLength: 2 }), (middle, wrappers) => {
    const result = `Sales ${middle} rose.`;
    expect(unwrap(wrappers.reduce((inner, wrap) => wrap(inner), result)).text).toBe(result);
  });
  return fuzz(property, 200);
});
