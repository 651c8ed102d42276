import { expect, it } from "vitest";
import { renderFrame } from "./frame.ts";
import { plain } from "./style.ts";

const render = (region, lines) => renderFrame({ kind: "frame", region, severity: "error", lines }, plain);

function frame(line: string) {
  const column = line.indexOf("ask()") + 1;
  const rows = render({ line: 1, column, endLine: 1, endColumn: column + 5 }, [line, "next"]);
  return rows.map((row) => row.slice("1 │ ".length));
}

it.each([
  ["  x = ask();", "  x = ask();", 6],
  ["\t\task()", "        ask()", 8],
  ["'日本😀e\u0301' + ask()", "'日本😀e\u0301' + ask()", 12],
  ["'\x1b[2J\u202E' + ask()", "'\uFFFD[2J\uFFFD' + ask()", 10],
  ["f('sk-proj-0123456789abcdefABCD', ask())", `f('${"*".repeat(28)}', ask())`, 34],
  [`${"a".repeat(1e6)}+ask()+${"b".repeat(1e6)}`, `…${"a".repeat(29)}+ask()+${"b".repeat(74)}…`, 31],
  [`${"😀".repeat(99)}+ask()`, `…${"😀".repeat(14)}+ask()`, 30],
  [`${" ".repeat(99)}'sk-${"A1".repeat(40)}',ask()`, `…${"*".repeat(28)}',ask()`, 31],
])("underlines the right cells of line %#", (line, shown, indent) => {
  expect(frame(line)).toEqual([shown, `${" ".repeat(indent)}^^^^^`]);
});

it("shows only the start of a long finding", () => {
  const region = { line: 8, column: 2, endLine: 12, endColumn: 2 };
  expect(render(region, [..."abcdefg", " f(", "i", "j", "k", ")"])).toEqual([
    " 8 │  f(",
    "   │  ^^",
    " 9 │ i",
    "10 │ j",
    "   │ …",
  ]);
});
