import { afterEach, expect, it, vi } from "vitest";
import { buildReport, judgedItem, type Report } from "../core/report.ts";
import { json, jsonStream } from "./formats/json.ts";
import { terminal } from "./formats/terminal.ts";
import { FORMATS, renderReport } from "./render.ts";
import { findingBlock, itemSection, type View } from "./view.ts";

const SECRET = "plum-4711-pear";
const KEY = "sk-abcdefghij0123456789";

const itemWith = (text: string, id = "a") => judgedItem(id, [{ rule: "r", severity: "error", message: text }]);
const viewOf = ({ items }: Report): View => ({
  sections: items.map((item) => itemSection(item, item.findings.map(findingBlock))),
});

afterEach(() => void vi.unstubAllEnvs());

it.each([{ flag: "terminal", ...terminal }, ...FORMATS])("$flag blanks keys, and keeps their length", (format) => {
  vi.stubEnv("SHOP_TOKEN", SECRET);
  const report = buildReport("lint", [itemWith(`Refused ${SECRET} and ${KEY}.`)]);
  expect(renderReport(report, viewOf, format)).toMatch(/Refused \*{14} and \*{23}\./);
});

it("blanks keys in a stream of JSON", () => {
  expect(jsonStream("scan").add(itemWith(KEY))).not.toContain(KEY);
});

it("leaves alone the ids that programs match on, and the variable in a curl line", () => {
  vi.stubEnv("DB_PASSWORD", "postgres");
  const culprit = { curl: 'curl -H "x-api-key: $MY_KEY"' };
  const report = { ...buildReport("lint", [itemWith("It is down.", "src/postgres.ts")]), culprit };
  expect(JSON.parse(renderReport(report, viewOf, json))).toEqual(report);
});

it("keeps every kind of block from driving a terminal", () => {
  const text = "\x1b[2J\u202E\r";
  const finding = { rule: text, severity: "error" as const, message: text, evidence: [{ text }] };
  const view: View = {
    headline: { text, notes: [text], rules: [{ rule: text, severity: "error", count: 1 }] },
    sections: [
      {
        heading: text,
        blocks: [
          { kind: "paragraph", text, under: [{ kind: "quote", text }] },
          { kind: "fields", fields: [["label", text]] },
          { kind: "table", head: [text], rows: [[text]] },
          { kind: "finding", finding, note: text },
          { kind: "finding", finding, isLog: true },
        ],
      },
    ],
  };
  expect(renderReport(buildReport("test", []), () => view)).not.toMatch(/(?!\n)[\p{Cc}\u202E]/u);
});
