// Every ```ts block in README.md and docs/ is type-checked and run. To write one:
//
// - Make it a whole ES module, with its own imports, from "failloud" as users do. Top-level await is fine. It may import
//   any development dependency. It passes when it compiles under `strict`, exits with 0 and prints no process warning.
// - Take addresses from the environment, never from a default:
//     OPENAI_BASE_URL (with /v1), ANTHROPIC_BASE_URL, FALLBACK_URL   a scripted model; the matching _API_KEY is set too
//     SITE_URL   an origin on loopback, which `webReader` needs in `allow`. Its paths are in SITE below.
// - The model calls the first tool on offer, with the first URL of the prompt for a `url` and made-up values for other
//   required arguments. Then it repeats the result, or says that the tool failed. With no tools it says GREETING.
// - A trailing comment `// prints: TEXT` asserts that the output holds TEXT.
// - A fragment that cannot run does not belong in a ts block: make it whole.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type ScriptedReply, type ScriptedRequest, startScriptedModel } from "../src/testing.ts";
import { folderWith, startProgram } from "./support/cli.ts";
import { PAGES, readPage } from "./support/docs.ts";
import { compile, userProject } from "./support/library.ts";
import { ARTICLE, ERROR_PAGE, json, page, webSite } from "./support/web-site.ts";

const GREETING = "Hello from the scripted model.";
const SITE = {
  "/": page(ARTICLE),
  "/article": page(ARTICLE),
  "/sales": json({ revenue: 1200, total: 1200, currency: "EUR" }),
  "/broken": page(ERROR_PAGE, 500),
};

function script({ messages, tools: [tool] }: ScriptedRequest): ScriptedReply {
  const last = messages.at(-1);
  if (last.role === "tool")
    return last.text.includes("[failloud]") ? "The tool failed, so I have no answer." : last.text;
  if (!tool) return GREETING;
  const { properties = {}, required = [] } = (tool.parameters ?? {}) as never;
  const valueFor = (name) =>
    name === "url"
      ? /https?:\S*[\w/]/.exec(last.text)?.[0]
      : (properties[name].enum?.[0] ?? { number: 1, integer: 1, boolean: true }[properties[name].type] ?? "example");
  return {
    calls: [{ name: tool.name, arguments: Object.fromEntries(required.map((name) => [name, valueFor(name)])) }],
  };
}

const blocks = PAGES.flatMap((name) => {
  const text = readPage(name);
  return Array.from(text.matchAll(/^( *)```(?:ts|typescript)\b.*\r?\n([\s\S]*?)^\1```/gm), ({ 2: code, index }) => {
    const line = text.slice(0, index).split("\n").length;
    return { where: `${name}:${line}`, file: `${name.replace(/\W/g, "-")}-${line}.ts`, code };
  });
});

describe("the examples in the documentation", () => {
  let folder: string;
  let errors: string[];
  beforeAll(async () => {
    folder = userProject(Object.fromEntries(blocks.map(({ file, code }) => [file, code])));
    errors = await compile(folder);
  }, 300_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  it("compile", () => {
    expect(blocks.length).toBeGreaterThan(0);
    expect(errors).toEqual([]);
  });

  it.each(blocks)("$where runs", async ({ file, code }) => {
    const model = await startScriptedModel(script);
    onTestFinished(model.close);
    const env = {
      HOME: folderWith(),
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_API_KEY: "test",
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "test",
      FALLBACK_URL: model.url,
      FALLBACK_API_KEY: "test",
      SITE_URL: (await webSite(SITE)).url,
    };
    // Each is a project of its own, or they would share their receipts.
    const project = join(folder, file.replace(/\.ts$/, ""));
    const program = join(project, "main.js");
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "type": "module" }');
    renameSync(`${project}.js`, program);
    const { status, stdout, stderr } = await startProgram(process.execPath, [program], { env, input: "" }).done;
    expect(status, stderr).toBe(0);
    expect(stderr).not.toMatch(/^\(node:\d+\) Warning/m);
    for (const [, printed] of code.matchAll(/\/\/ prints: (.+)/g)) expect(stdout + stderr).toContain(printed.trim());
  });
});
