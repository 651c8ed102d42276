import fc from "fast-check";
import { expect, test } from "vitest";
import { cutsOf } from "../../../../test/support/chunks.ts";
import { MAX_BODY_BYTES, MAX_NESTING } from "../../../core/limits.ts";
import { Splitter } from "./splitter.ts";

function split(chunks) {
  const splitter = new Splitter();
  const pieces = [...chunks.flatMap((chunk) => splitter.push(Buffer.from(chunk))), ...splitter.end()];
  return pieces.flatMap(({ kind, line, value }) => (kind === "edge" ? [] : [[line, kind === "bad" ? "bad" : value]]));
}

const rows = fc.array(fc.record({ id: fc.string({ unit: "binary" }), body: fc.jsonValue() }), { maxLength: 4 });
const LAYOUTS = {
  lines: (values) => values.map((value) => JSON.stringify(value)).join("\r\n\n"),
  array: (values) => JSON.stringify(values),
  "pretty array": (values) => JSON.stringify(values, null, 2),
  "pretty objects": (values) => values.map((value) => JSON.stringify(value, null, "\t")).join(""),
  unindented: (values) => JSON.stringify(values, null, 1).replace(/^ +/gm, ""),
  HAR: (entries) => JSON.stringify({ log: { creator: { name: "x" }, entries, pages: [{ id: 1 }] } }, null, 1),
};

test.each(Object.entries(LAYOUTS))("%s gives the same rows however it is cut", (_name, write) => {
  const files = rows.chain((values) => fc.tuple(fc.constant(values), cutsOf(Buffer.from(write(values)))));
  const property = fc.property(files, ([values, chunks]) => {
    expect(JSON.stringify(split(chunks).map(([, value]) => value))).toBe(JSON.stringify(values));
  });
  fc.assert(property, { numRuns: 40 });
});

test("a row that is cut anywhere costs only itself", () => {
  const row = { a: ['x\\"', { b: [1, 2] }], c: {} };
  for (const [indent, head, comma, tail] of [
    [0, "\n", "", ""],
    [2, "\n", "", ""],
    [0, "[\n", ",", "]"],
  ]) {
    const whole = JSON.stringify(row, null, indent);
    for (let length = 1; length < whole.length; length++) {
      const cut = whole.slice(0, length);
      const second = 2 + cut.split("\n").length;
      const third = second + whole.split("\n").length;
      const text = `${head}${cut}\n${whole}${comma}\n${whole}\n${tail}`;
      for (const chunks of [[text], [...text]])
        expect(split(chunks), text).toEqual([
          [2, "bad"],
          [second, row],
          [third, row],
        ]);
    }
  }
});

test.each([
  [
    "{}\nnot json\n{a}\n{}",
    [
      [1, {}],
      [2, "bad"],
      [3, "bad"],
      [4, {}],
    ],
  ],
  [
    '[{},oops,"a,]",{}]',
    [
      [1, {}],
      [1, "bad"],
      [1, "a,]"],
      [1, {}],
    ],
  ],
  [
    "[\n{},\n",
    [
      [2, {}],
      [1, "bad"],
    ],
  ],
  [
    '{}\n{"a":',
    [
      [1, {}],
      [2, "bad"],
    ],
  ],
  [
    '[{"a":\n[{}]\n[{}]',
    [
      [1, "bad"],
      [2, {}],
      [3, {}],
    ],
  ],
  [
    "{}\n\uFEFF{}",
    [
      [1, {}],
      [2, {}],
    ],
  ],
  ['```json\n# A "note\n// {\n{}\n```', [[4, {}]]],
  ['{"a":[NaN,-Infinity,],"b":"NaN\\",]",}', [[1, { a: [null, null], b: 'NaN",]' }]]],
])("reads %j", (text, expected) => {
  expect(split([text])).toEqual(expected);
});

test("a whole line is held to the same nesting limit, and may be a HAR file", () => {
  const nested = (levels) => `{"a":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}\n`;
  const har = '{"log":{"entries":[{"b":1}]}}\n';
  expect(split([nested(MAX_NESTING) + nested(MAX_NESTING + 1) + har])).toMatchObject([
    [1, { a: expect.any(Array) }],
    [2, "bad"],
    [3, { b: 1 }],
  ]);
});

test("a row past a limit is refused before it ends, and the next is read", () => {
  const megabyte = Buffer.alloc(2 ** 20, "x");
  const tooLarge = ['[{"a":"', ...Array(MAX_BODY_BYTES / megabyte.length).fill(megabyte)];
  const tooDeep = [`[{"a":${"[".repeat(MAX_NESTING)}`];
  for (const [start, rest, limit] of [
    [tooLarge, '"}', "128 MB"],
    [tooDeep, `${"]".repeat(MAX_NESTING)}}`, "256 levels"],
  ]) {
    const splitter = new Splitter();
    expect(start.flatMap((chunk) => splitter.push(Buffer.from(chunk))).at(-1).problem).toContain(limit);
    expect(splitter.push(Buffer.from(`${rest},{"b":1}`))).toMatchObject([{ value: { b: 1 } }]);
  }
});

test("input that breaks off keeps the whole rows of its last line", () => {
  const splitter = new Splitter();
  const pieces = splitter.push(Buffer.from('{"a":1}{"b":2}{"c"'));
  expect(pieces.map(({ value }) => value)).toEqual([{ a: 1 }, { b: 2 }]);
});
