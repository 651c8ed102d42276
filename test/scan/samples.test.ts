import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { scanFolder, scanPaths } from "./support.ts";

const LOGS = join(ROOT, "test/logs");
const SAMPLES = readdirSync(LOGS).filter((name) => name !== "README.md");

const withSemicolons = (text) =>
  parse(text)
    .map((cells) => cells.map((cell) => (/[";\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(";"))
    .join("\n");

const WAYS = {
  "as it is": (text) => text,
  "with a byte-order mark and CRLF": (text) => `\uFEFF${text.replace(/\r?\n/g, "\r\n")}`,
  "in UTF-16, zipped": (text) => gzipSync(Buffer.from(`\uFEFF${text}`, "utf16le")),
  "from a spreadsheet": (text, name) => (name.endsWith(".csv") ? `Export;;\n;;\n${withSemicolons(text)}` : text),
};

describe.each(SAMPLES)("%s", (sample) => {
  const path = join(LOGS, sample);
  const files = statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];

  test.each(Object.keys(WAYS))("%s", async (way) => {
    // The names tell nothing.
    const saved = files.map((file, at) => [`${at}`, WAYS[way](readFileSync(file, "utf8"), file)]);
    const found = await scanFolder(Object.fromEntries(saved));
    expect(found).toMatchObject({
      conversations: 2,
      answers: 2,
      worst: [{ severity: "error", unsupported: [{ text: "$48,210", start: 20 }] }],
      tools: [{ calls: 2, coverUps: 1 }],
      rules: ["tool-failure", "masked-failure", "ungrounded-claim"],
    });
    expect(found.items.map(({ verdict }) => verdict).filter((verdict) => verdict !== "pass")).toEqual(["fail"]);
    if (way === "in UTF-16, zipped" || way === "from a spreadsheet") return;
    const { file, line } = found.worst[0];
    const text = readFileSync(file, "utf8").split("\n");
    // A record of several lines is named by its first.
    expect(text.slice(line - 1, line + (/(?:ya?ml|gpt.json)$/.test(sample) ? 60 : 0)).join()).toMatch(/\$48,210/);
  });
});

test("samples that hold the same words are still told apart in one folder", async () => {
  expect(await scanPaths(LOGS)).toMatchObject({
    conversations: 2 * SAMPLES.length,
    certain: SAMPLES.length,
    skipped: { count: 1 },
  });
});
