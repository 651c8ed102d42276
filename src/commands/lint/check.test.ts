import { describe, expect, it } from "vitest";
import { checkSources } from "./check.ts";

async function check(path: string, text: string) {
  return (await checkSources([{ path, text }], { aliases: [], modelFunctions: [] })).files[0];
}

const ASK = "client.chat.completions.create({ model, messages })";

describe("checkSources", () => {
  it("counts lines and columns from 1, in UTF-16 units", async () => {
    const { problems } = await check("a.js", `\n"😀"; for (const a of all) ${ASK};`);
    expect(problems).toMatchObject([{ start: { line: 2, column: 7 }, end: { line: 2, column: 29 + ASK.length } }]);
  });

  it.each([
    ["a.ts", "const a = 1;\nfunction f( {"],
    ["a.js", "const a = 1;\nf(a;"],
    ["a.tsx", "const a = <p>Q & A</p>;\nf(a;"],
    ["a.py", "a = 1\ndef f(:\n    pass"],
    ["a.php", "<?php\nfunction f( { echo 1 }"],
    ["cut.ts", "export async function f(a) {\n try { for (\n"],
    ["cut.php", "<?php\nfunction f($a) { foreach ($a as $x)"],
  ])("reports the syntax error in %s", async (path, text) => {
    expect((await check(path, text)).unparsed).toBe("a syntax error on line 2");
  });

  it.each([
    ["empty.py", ""],
    ["page.php", "<p>No code</p>"],
    ["tagged.ts", "const rows = sql<{ id: string }>`select 1`;"],
    ["variance.ts", "interface Box<in out T> { value: T }"],
    ["types.ts", 'export type * from "./a.ts";'],
    ["attributes.js", 'import data from "./a.json" with { type: "json" };'],
    ["view.tsx", "export const View = <T,>(props: T) => <p>{String(props)}</p>;"],
    ["text.tsx", 'const a = <a href="?b=1&c=2">Save & close, R&D, &c; {d && e} &</a>;'],
    ["text.jsx", "const a = <code>\n  make && make install\n</code>;"],
    ["mocks.ts", 'const a = await load<typeof import("./db")>();\nconst b = fn<import("./db").Db>();'],
    ["imported.ts", 'let a: import("./db").Rows<string>[] = [];'],
    ["recent.ts", 'for (using a of b) {}\nexport * from "./a.json" with { type: "json" };'],
    ["modern.py", 'type Pair[T] = tuple[T, T]\nmatch a:\n    case [b, *_]: print(f"{b["c"]!r}")'],
    ["modern.php", "<?php enum A: int { case B = 1; } readonly class C { const int D = 1; } $f = strlen(...);"],
    ["other.json", "{ not json"],
  ])("accepts %s", async (path, text) => {
    expect(await check(path, text)).toEqual({ path, problems: [] });
  });

  it("finds a problem at its place in a file that the grammar could not read as it was", async () => {
    const loop = `for (const a of all) ${ASK};`;
    const { problems } = await check("a.tsx", `f<typeof import(\n"a"\n)>();\n<p>Q & A</p>; ${loop}`);
    expect(problems).toMatchObject([{ start: { line: 4, column: 15 } }]);
  });

  it("refuses a tree that would overflow the stack", async () => {
    const { unparsed } = await check("a.js", `${ASK}; a = ${"[".repeat(5000)}${"]".repeat(5000)};`);
    expect(unparsed).toBe("code that is nested too deeply");
  });

  it.each([
    ["long chains of names", (n: number) => `const a${n + 1} = a${n};`],
    ["one name that is written again and again", () => "a = wrap(a, b); b = a;"],
    ["long chains of calls", (n: number) => `function f${n + 1}(a) { return f${n}(a) + f${n}(a); }`],
  ])("still finds a problem among %s", async (_, line) => {
    const lines = Array.from({ length: 3000 }, (_, n) => line(n)).join("");
    const { problems } = await check(
      "a.js",
      `let a = await fetch(url), a0 = a; ${lines} for (const x of a3000) ${ASK}; f3000(a);`,
    );
    expect(problems.map(({ rule }) => rule)).toContain("unbounded-model-calls");
  });
});
