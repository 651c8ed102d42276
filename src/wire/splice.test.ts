import fc from "fast-check";
import { expect, test } from "vitest";
import { nestsDeeperThan } from "./json-outline.ts";
import { splice } from "./splice.ts";

const spliced = (json, ...edits) => splice(Buffer.from(json), edits).toString();

/** Latin-1, so that each character is a byte. Among them is what parsing and writing again would change. */
const bystander = fc.oneof(
  fc.constantFrom("9007199254740993", "1.0e+400", "-0", '"\\u00e9\\/\\\\"', '"\\"}],"', '"\xff\xc3"', '{"a":1,"a":[]}'),
  fc.jsonValue().map((value) => Buffer.from(JSON.stringify(value, null, 1)).toString("latin1")),
);
const space = fc.constantFrom("", " ", "\r\n\t");
const text = fc.string({ unit: "binary" });

test("only the edited bytes change", () => {
  const property = fc.property(bystander, bystander, space, text, fc.jsonValue(), (a, b, _, label, value) => {
    const body = (key, content, last, items) =>
      `${_}{"m":${a},"\\u006d"${_}:${_}[${b}${_},{${key}"c":"${content}old","n":${last}${_}}${items}]${_},"z":${a}}${_}`;
    const json = (each) => Buffer.from(JSON.stringify(each)).toString("latin1");
    const result = splice(Buffer.from(body("", "", b, ""), "latin1"), [
      { op: "extend", path: ["m"], at: "end", value: [value] },
      { op: "set", path: ["m", 1, "n"], value },
      { op: "extend", path: ["m", 1, "c"], at: "start", value: label },
      { op: "set", path: ["m", 1, "new"], value: true },
    ]);
    expect(result.toString("latin1")).toBe(
      body('"new":true,', json(label).slice(1, -1), json(value), `,${json(value)}`),
    );
  });
  fc.assert(property);
});

test("empty containers take several additions, and empty additions change nothing", () => {
  const set = (key) => ({ op: "set", path: ["o", key], value: 1 });
  const add = (key, at, value) => ({ op: "extend", path: [key], at, value });
  expect(
    JSON.parse(spliced('{"o":{ },"a":[ ]}', set("x"), set("y"), add("a", "end", [1]), add("a", "end", [2]))),
  ).toEqual({ o: { x: 1, y: 1 }, a: [1, 2] });
  expect(spliced('{"a":[1]}', add("a", "end", []), add("a", "start", []))).toBe('{"a":[1]}');
});

test("an item can be put before one that is replaced", () => {
  expect(
    spliced(
      '{"a":[1]}',
      { op: "set", path: ["a", 0], value: 2 },
      { op: "extend", path: ["a"], at: "start", value: [0] },
    ),
  ).toBe('{"a":[0,2]}');
});

test.each([
  ["b", "c"],
  ["a", 1],
  ["n", "key"],
])("a path that leads nowhere throws: %s.%s", (...path) => {
  expect(() => spliced('{"a":[1],"n":null}', { op: "set", path, value: 1 })).toThrow("nothing at");
});

test("nesting counts containers, not brackets in strings", () => {
  expect([2, 3].map((limit) => nestsDeeperThan(Buffer.from('{"a":[["\\"[[[["],[]]}'), limit))).toEqual([true, false]);
});
