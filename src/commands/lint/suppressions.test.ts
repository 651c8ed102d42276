import { expect, it } from "vitest";
import { suppress } from "./suppressions.ts";

/** As if no-date fired on each line that holds `bad`. */
async function outcome(path: string, text: string) {
  const problems = text.split("\n").flatMap((line, index) => {
    const start = { line: index + 1, column: 1 };
    return line.includes("bad") ? { rule: "no-date", severity: "error" as const, message: "", start, end: start } : [];
  });
  const { left, bad, unused } = await suppress({ path, text }, problems, ["no-date", "lossy-proxy"]);
  return [...left, ...bad, ...unused].map(({ rule, start }) => `${start.line} ${rule}`);
}

it.each([
  ["a.ts", "// failloud-ignore no-date: timeless\nbad();\nbad();", ["3 no-date"]],
  ["a.ts", "bad('😀é'); // failloud-ignore no-date: timeless\nbad();", ["2 no-date"]],
  ["a.js", "/* failloud-ignore no-date -- timeless */ bad();", []],
  ["a.js", "/**\n * failloud-ignore no-date: timeless,\n * really\n */\nbad();", []],
  ["a.tsx", "<p>\n{/* failloud-ignore no-date: timeless */}\n{bad()}</p>", []],
  ["a.py", "# failloud-ignore no-date: 不要\n# and more\n\nbad()", []],
  ["a.py", "bad()  # noqa: E501  # failloud-ignore no-date: timeless", []],
  ["a.php", "<?php\n# failloud-ignore no-date: timeless\nbad();", []],
  ["a.php", "<?php // failloud-ignore no-date: timeless\nbad();", []],
  ["a.py", "bad()\n# failloud-ignore-file no-date: a fixture\nx = 1\nbad()", []],
  ["a.ts", "// failloud-ignore no-date, lossy-proxy: timeless\nbad();", ["1 unused-suppression"]],
  ["a.ts", "// failloud-ignore no-date: timeless\nfine();\nbad();", ["3 no-date", "1 unused-suppression"]],
  ["a.ts", "fine();\n// failloud-ignore-file no-date: a fixture", ["2 unused-suppression"]],
  ["a.ts", "// Write failloud-ignore to silence it.\nfine();", []],
])("%s: %j", async (path, text, expected) => {
  expect(await outcome(path, text)).toEqual(expected);
});

it.each([
  "",
  " no-date",
  " no-date:",
  " no-date: ...",
  " no-date timeless",
  ": timeless",
  " no-dat: x",
  "-line no-date: x",
])("failloud-ignore%s suppresses nothing, and is reported", async (rest) => {
  expect(await outcome("a.ts", `/* failloud-ignore${rest} */\nbad();`)).toEqual(["2 no-date", "1 bad-suppression"]);
});

it.each([
  ["a.ts", "const a = `\n// failloud-ignore-file no-date: no\n`; bad();"],
  ["a.py", 'a = """\n# failloud-ignore-file no-date: no\n"""; bad()'],
  ["a.php", "<p>\n// failloud-ignore-file no-date: no\n<?php bad();"],
])("text in %s is no comment", async (path, text) => {
  expect(await outcome(path, text)).toEqual(["3 no-date"]);
});
