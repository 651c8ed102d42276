import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith } from "../../../test/support/cli.ts";
import { Baseline } from "./baseline.ts";
import { DEFAULT_CONFIG, lint } from "./lint.ts";
import { compilePattern } from "./pattern.ts";
import { readSources } from "./sources.ts";

const matchers = new Map([["python" as const, await compilePattern("eval($X)", "python")]]);
const invariants = [{ id: "no-eval", isRequired: false, matchers, chooses: () => true, message: "No." }];

async function run(folder: string, { update = false, path = "." } = {}) {
  const file = join(folder, "baseline.json");
  const baseline = new Baseline(file, update);
  const { items } = await lint(readSources([join(folder, path)], []), { ...DEFAULT_CONFIG, invariants }, baseline);
  if (update) writeFileSync(file, String(baseline));
  const lines = items.flatMap(({ findings }) => findings.map(({ line }) => line));
  return { lines, stale: baseline.stale, text: String(baseline) };
}

async function recorded(files: Record<string, string>) {
  const folder = folderWith(files);
  return { folder, ...(await run(folder, { update: true })) };
}

it.each([
  ["moved and indented", "\n\nif x:\n    eval( a )\n", [], 0],
  ["saved with CRLF", "x = 1\r\neval(a)\r\n", [], 0],
  ["saved as UTF-16", Buffer.from("\uFEFFeval(a)\n", "utf16le"), [], 0],
  ["there twice", "eval(a)\neval(a)\n", [2], 0],
  ["replaced by another", "eval(b)\n", [1], 1],
  ["mended", "a\n", [], 1],
])("a finding that is %s, in another checkout", async (_, source, lines, stale) => {
  const { text } = await recorded({ "src/a.py": "eval(a)\n" });
  const elsewhere = folderWith({ "src/a.py": source, "baseline.json": text.replaceAll("\n", "\r\n") });
  expect(await run(elsewhere)).toMatchObject({ lines, stale });
});

it("knows a file by any path, and excuses no other file", async () => {
  const { folder } = await recorded({ "src/a.py": "eval(a)\n" });
  symlinkSync("src", join(folder, "link"));
  writeFileSync(join(folder, "b.py"), "eval(a)\n");
  expect((await run(folder, { path: "link" })).lines).toEqual([]);
  expect((await run(folder, { path: "b.py" })).lines).toEqual([1]);
});

it("an update keeps what it could not see, drops what is gone, and holds no source", async () => {
  const names = ["broken.py", "deleted.py", "mended.py", "unseen.py"];
  const { folder } = await recorded(Object.fromEntries(names.map((name) => [name, "eval(secret)\n"])));
  writeFileSync(join(folder, "broken.py"), "def (:\n");
  writeFileSync(join(folder, "mended.py"), "a\n");
  rmSync(join(folder, "deleted.py"));
  await run(folder, { update: true, path: "broken.py" });
  const { text } = await run(folder, { update: true, path: "mended.py" });
  const entry = (file: string) => ({ file, rule: "no-eval", hash: expect.stringMatching(/^[\da-f]{16}$/) });
  expect(JSON.parse(text)).toEqual({ version: 1, findings: [entry("broken.py"), entry("unseen.py")] });
});

it.each([
  ["", "not a baseline"],
  ["<<<<<<< HEAD\n{}", "not a baseline"],
  ['{"name":"my-package"}', "not a baseline"],
  ['{"version":1,"findings":[{"file":1}]}', "not a baseline"],
  ['{"version":2}', "Update failloud"],
])("%j is refused, and never written over", async (text, message) => {
  for (const update of [false, true]) {
    await expect(run(folderWith({ "baseline.json": text }), { update })).rejects.toThrow(message);
  }
});
