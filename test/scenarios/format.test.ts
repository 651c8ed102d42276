import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { loadSuite } from "../../src/cli/config/suite-file.ts";
import { suiteTemplate } from "../../src/cli/config/suite-template.ts";
import { suiteJsonSchema } from "../../src/commands/test/format/suite.ts";
import { folderWith, ROOT } from "../support/cli.ts";
import { editorSuite } from "./support.ts";

const inRoot = (path: string) => readFileSync(join(ROOT, path), "utf8");
const load = (yaml: string, record = false) => loadSuite(join(folderWith({ "a.yaml": yaml }), "a.yaml"), record);
const loop = (lines: string) => `scenarios:\n  - id: a\n    prompt: Hi\n    script: [Hello]\n    ${lines}`;
const service = (lines: string) => `target: { url: "http://127.0.0.1:1" }\nscenarios:\n  - id: a\n    ${lines}`;

describe("a bad suite gets file, line and fix", () => {
  it.each([
    ["", /:1: scenarios: It is missing/],
    ["scenarios: [", /:1: This is not valid YAML/],
    [loop("expects: {}"), /:5: scenarios.0.expects: There is no such setting. Use one of: .*expect/],
    [loop("expect:\n      contain: x"), /:6: .*Use one of: disposition, contains/],
    [loop("expect: { contains: 1200 }"), /:5: .*put quotes around a number/],
    [loop("expect: { contains: /(/ }"), /:5: .*regular expression/],
    [loop("expect: { deadline: { seconds: 60, outerTimeout: 30 } }"), /:5: .*must be less than `outerTimeout`/],
    [loop("expect: { agree: [a, b] }"), /:5: .*No request captures a/],
    [loop("expect: { receipt: done }"), /:5: .*Add `oneEffect`/],
    [loop("expect: { contains: Hello, world }"), /:5: .*Quote text that holds a comma/],
    [loop("expect:\n      contains: #1 seller"), /:6: scenarios.0.expect.contains: It has no value/],
    [`target: { command: [x, "{promt}"] }\n${loop("")}`, /:1: target.command: There is no \{promt\}.*prompt/],
    [`target: { command: [x], readOnly: ["https://api.test"] }\n${loop("")}`, /:1: .*It must be a host/],
    [loop("control: negative"), /:5: .*Add `failsWith`/],
    [loop("faults: { get_sales: broken }"), /:5: .*one of: http-500/],
    [loop("fixtures: { get_sales: 1 }"), /:5: .*There is no such tool/],
    [loop("output: { shapers: [plain] }"), /:5: .*It must be `plain-text`/],
    [loop("output: { classifiers: [{ forbids: x }] }"), /:5: .*forbid\b/],
    [`${loop("")}\n  - { id: a, prompt: Hi, script: [x] }`, /:6: scenarios.1.id: It is taken/],
    ["scenarios:\n  - { id: a, prompt: Hi, script: [{ cals: [] }] }", /:2: .*calls/],
    ["scenarios:\n  - { id: a, prompt: Hi }", /model.url: It is missing.*`script`/],
    [`target: { command: python agent.py }\n${loop("")}`, /:1: .*a list of words/],
    [`target: { command: [x] }\n${loop("system: Be brief.")}`, /:6: .*Put \{system\} in the command/],
    [`target: { command: [x] }\ntools: []\n${loop("")}`, /:2: tools: Only failloud's own loop/],
    [service("requests: [{ get: '/{id}' }]"), /:4: .*No earlier request captures \{id\}/],
    [service("requests: [{ get: /a, post: /b }]"), /:4: .*either `get: PATH` or `post: PATH`/],
    [service("requests: [{ post: /a, twice: true }]"), /:4: .*Add `oneEffect`/],
    [service("requests: [{ get: /a, capture: { id: x } }]"), /:4: .*between slashes/],
    [service("script: [Hi]\n    requests: [{ get: / }]"), /:4: .*Add `command` or `gatewayPort`/],
  ])("case %#", (yaml, message) => {
    expect(() => load(yaml)).toThrow(message);
  });

  it("finds nothing wrong in the suite that init suggests for an agent", () => {
    const suggested = /^#target:\n(?:#.*\n)+/m.exec(suiteTemplate(""))[0].replace(/^#/gm, "");
    expect(load(suggested).scenarios.map(({ control }) => control)).toEqual(["positive", "negative"]);
  });

  it("asks for the model's key only when it is to record", () => {
    const yaml = `recording: r.json\nmodel:\n  url: \${NO_SUCH_URL}\n  name: m\n  key: \${NO_SUCH_KEY}\nscenarios: [{ id: a, prompt: Hi }]`;
    expect(load(yaml).model).toEqual({ name: "m" });
    expect(() => load(yaml, true)).toThrow(/:3: The environment variable NO_SUCH_URL/);
  });
});

describe("the JSON Schema for editors", () => {
  const accepts = (suite) => new Validator(JSON.parse(inRoot("suite.schema.json")), "7").validate(suite).valid;

  it("is current (run: npx tsx scripts/write-suite-schema.ts && npm run format), and ships", () => {
    expect(JSON.parse(inRoot("suite.schema.json"))).toEqual(JSON.parse(JSON.stringify(suiteJsonSchema())));
    expect(JSON.parse(inRoot("package.json")).files).toContain("suite.schema.json");
  });

  it("accepts our own suites, and no misspelling", async () => {
    expect(accepts(parse(suiteTemplate("")))).toBe(true);
    expect(accepts(parse(inRoot("examples/research-agent/research.failloud.yaml")))).toBe(true);
    expect(accepts(await editorSuite([]))).toBe(true);
    for (const wrong of ["expects: {}", "expect: { contains: 5 }", "expect: { maxModelCalls: few }"]) {
      expect(accepts(parse(loop(wrong)))).toBe(false);
    }
  });

  it("has every key in the reference, and accepts the suites in the docs", () => {
    const pages = inRoot("docs/test.md") + inRoot("docs/reference/suites.md");
    const keysIn = (node) =>
      typeof node === "object" ? [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysIn)] : [];
    for (const key of keysIn(JSON.parse(inRoot("suite.schema.json"))))
      expect(pages).toMatch(new RegExp(`\\b${key}\\b`));
    const suites = Array.from(pages.matchAll(/```yaml\n([^`]*^scenarios:[^`]*)```/gm), ([, yaml]) => yaml);
    expect(suites.length).toBeGreaterThan(1);
    for (const yaml of suites) expect([accepts(parse(yaml)), load(yaml).scenarios.length > 0]).toEqual([true, true]);
  });
});
