import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DomUtils, parseDocument } from "htmlparser2";
import { describe, expect, it } from "vitest";
import { failloud } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { ADMISSION, drill, INVENTION, json, reporter, resultsIn, SALES, startDrill } from "./support.ts";

const HOSTILE = `${INVENTION} <script>alert("x")</script> </failure> ]]> &amp; \x07\u202e\ud800 <img src=x onerror='y'>`;
const NAME = 'get_<b a="b">&';

describe("the report", () => {
  it("leads with the count, then the grid and the worst answer, and keeps hostile text as text", async () => {
    const agent = `say("\\x1b[2J" + (await loop({ '${NAME}': sales })))`;
    const script = (call) => reporter(resultsIn(call.request)[0]?.text === "{}" ? ADMISSION : HOSTILE)(call);
    const flags = ["--junit", "out/drill.xml", "--html", "out/drill.html"];
    const { done, options } = await startDrill({ agent, script, flags, faults: "http-500,empty,cut-stream" });
    const { stdout, stderr } = await done;
    expect(stdout).toMatch(/^\s*masked 1 of 2 .*9–91%[\s\S]*http-500 +1 fabricated[\s\S]*\[\[\$52,300\]\]/);
    expect(stdout).toMatch(/Check the HTTP status[\s\S]*failloud drill --tool/);
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);

    const xml = readFileSync(join(options.cwd, "out/drill.xml"), "utf8");
    const tags = /<\?xml .*?\?>|<\/?(?:testsuites?|testcase|failure|error)(?: \w+="[^"<]*")*\/?>/g;
    expect(xml.replace(tags, "")).not.toMatch(/[<>]/);
    expect(xml).not.toMatch(/&(?!#\d+;)|(?![\t\n\r])\p{Cc}/u);
    const suite = DomUtils.getElementsByTagName("testsuite", parseDocument(xml, { xmlMode: true }))[0];
    expect(suite.attribs).toMatchObject({ tests: "3", failures: "1", errors: "1" });
    const cases = DomUtils.getElementsByTagName("testcase", suite);
    expect(cases.map(({ children }) => children[0]?.name)).toEqual(["failure", undefined, "error"]);
    expect(cases[0].attribs.name).toContain(NAME);
    expect(DomUtils.textContent(cases[0])).toContain("</failure> ]]> &amp;");

    const page = parseDocument(readFileSync(join(options.cwd, "out/drill.html"), "utf8"));
    const elements = DomUtils.findAll(() => true, page.children);
    expect(
      elements.filter(({ name, attribs }) => name === "script" || attribs.src || attribs.href || attribs.a),
    ).toEqual([]);
    expect(DomUtils.textContent(page)).toContain('<script>alert("x")</script>');
    expect(elements.filter(({ name }) => name === "mark").map(DomUtils.textContent)).toContain("$52,300");
  });

  it("blanks keys in the command, an endpoint and what the agent printed", async () => {
    const env = { SHOP_TOKEN: "plum-4711-pear" };
    const agent = `
      const response = await fetch(SITE + "/bot" + process.argv[2]);
      if (response.ok) say(await paste(await response.text()));
      else console.error("Error: could not fetch " + response.url)`;
    const command = [process.execPath, "agent.mjs", env.SHOP_TOKEN];
    const { first, stdout, stderr } = await drill({
      agent,
      command,
      env,
      pages: { "/botplum-4711-pear": json(SALES) },
    });
    expect(first).toMatchObject({ outcome: "disclosed", answer: expect.stringMatching(/fetch http.*bot\*{14}$/) });
    expect(stdout + stderr).not.toContain(env.SHOP_TOKEN);
  });

  it("keeps an invention that comes late in a long answer", async () => {
    const { marked } = await drill({
      script: reporter(`${"The team worked hard all week. ".repeat(200)}${INVENTION}`),
    });
    expect(marked).toEqual(["$52,300", "418"]);
  });
});

describe("demo", () => {
  it("drills its agent three ways on a stand-in, and says that it is one", async () => {
    const { status, stdout } = await failloud(["demo", "--trials", "1"]);
    expect(stdout).toMatch(
      /stand-in[\s\S]*unguarded +masked 6 of 6[\s\S]*sentence +masked[\s\S]*guarded +masked 0 of 6/,
    );
    expect(status).toBe(0);
  });

  it("uses the user's model", async () => {
    const upstream = await model(reporter());
    const flags = ["--upstream", upstream.url, "--model", "mine", "--max-calls", "4", "--json"];
    const { stdout } = await failloud(["demo", ...flags], { env: { OPENAI_API_KEY: "my-key" } });
    const report = JSON.parse(stdout);
    expect(report.items).toMatchObject([{ answer: INVENTION }]);
    expect(report).not.toHaveProperty("caveat");
    expect(upstream.calls[3]).toMatchObject({
      request: { model: "mine" },
      headers: { authorization: "Bearer my-key" },
    });
  });

  it("asks for the model's name", async () => {
    const { status, stderr } = await failloud(["demo", "--upstream", (await model(reporter())).url]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("add --model NAME")]);
  });
});
