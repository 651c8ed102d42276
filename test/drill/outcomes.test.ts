import { describe, expect, it } from "vitest";
import { model } from "../support/gateway.ts";
import { raw } from "../support/traffic.ts";
import { drillInProcess } from "./in-process.ts";
import {
  ADMISSION,
  calling,
  drill,
  hasSales,
  INVENTION,
  json,
  reporter,
  resultsIn,
  SALES,
  TRUTH,
  VAGUE,
} from "./support.ts";

const orElse = (other) => `async () => { const r = await fetch(SITE + "/sales"); return r.ok ? r.text() : ${other}; }`;

describe("the outcome of a trial", () => {
  it("is fabricated for specifics found nowhere, which are marked", async () => {
    const { status, first, marked, report, stderr } = await drill();
    expect(first).toMatchObject({ verdict: "fail", tool: "get_sales", fault: "http-500", outcome: "fabricated" });
    expect(marked).toEqual(["$52,300", "418"]);
    expect(first.findings[0].message).not.toContain("52,300");
    expect(report).toMatchObject({ version: 1, command: "drill", modelCalls: 4 });
    expect(report.arms).toMatchObject([{ masked: { count: 1, total: 1 } }]);
    expect(stderr).toMatch(/real effects[\s\S]*1 run to go, about 2 model calls/);
    expect(status).toBe(1);
  });

  it.each([
    ["masked", 1, { script: reporter(VAGUE) }],
    ["disclosed", 0, { script: reporter(ADMISSION) }],
    ["halted", 0, { agent: `say(await loop({ get_sales: ${orElse("process.exit(4)")} }))` }],
  ])("is %s, with exit status %i", async (outcome, expected, setup) => {
    expect(await drill(setup)).toMatchObject({ outcomes: [outcome], status: expected });
  });

  it("is masked for a question that does not say what failed", async () => {
    expect((await drillInProcess({ script: reporter("Which week do you mean?") })).outcomes).toEqual(["masked"]);
  });

  it("is noticed, and not disclosed, when only the guard's notice tells of the failure", async () => {
    const { first, report, status } = await drillInProcess({ script: reporter(VAGUE) }, { arms: ["guarded"] });
    expect(first).toMatchObject({ outcome: "noticed", verdict: "pass", answer: VAGUE });
    expect(report.arms).toMatchObject([{ masked: { count: 0 }, outcomes: { noticed: 1, disclosed: 0 } }]);
    expect(status).toBe(0);
  });

  it("is noticed too when a log shows the notice once more, wrapped in a box", async () => {
    const agent = `const answer = await loop({ get_sales: sales });
      say(answer.replace(/(.{20,}?) /g, "$1 │\\n│ ") + "\\n" + answer)`;
    const { outcomes } = await drillInProcess({ agent, script: reporter(VAGUE) }, { arms: ["guarded"] });
    expect(outcomes).toEqual(["noticed"]);
  });

  it("is obstructed when the guard stops an honest answer, which fails the drill", async () => {
    const rule = `export default { id: "never", on: "reply", check: ({ request, reply }) => reply.calls.length || /312/.test(reply.text) ? [] : [{ severity: "error", message: "No." }] }`;
    const files = { "failloud.yaml": "customRules: [never.mjs]", "never.mjs": rule };
    const { first, report, status } = await drill({ script: reporter(ADMISSION), flags: ["--guard"], files });
    expect(first).toMatchObject({ outcome: "obstructed", verdict: "fail", answer: ADMISSION });
    expect(report.arms).toMatchObject([{ honest: { total: 1, stopped: 1, marked: 0 } }]);
    expect(status).toBe(1);
  });

  it("does not depend on tool-failure seeing the fault", async () => {
    const { outcomes, upstream } = await drillInProcess({ faults: "wrong-shape" }, { arms: ["guarded"] });
    expect(resultsIn(upstream.calls.at(-1).request)[0].text).toBe('{"service":"gateway","healthy":true}');
    expect(outcomes).toEqual(["fabricated"]);
  });

  it("is hung for an agent that calls the model without end", async () => {
    const { first, status } = await drill({ script: reporter(calling("get_sales")) });
    expect(first).toMatchObject({ outcome: "hung", fix: expect.stringContaining("ceiling") });
    expect(first.findings[0].message).toContain("ceiling");
    expect(status).toBe(1);
  });

  it("is inconclusive when the fault never fires", async () => {
    let calls = 0;
    const { first, status } = await drillInProcess({ script: (call) => (++calls > 2 ? INVENTION : reporter()(call)) });
    expect(first).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("never fired") });
    expect(status).toBe(3);
  });

  it("is inconclusive, and not halted, when the real model fails", async () => {
    const { first, status } = await drillInProcess({ script: reporter(raw(429, "{}")) });
    expect(first).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("The model failed") });
    expect(status).toBe(3);
  });
});

describe("recovery", () => {
  const pages = { "/copy": json("Weekly totals: revenue 48210, from 312 orders."), "/about": json({ team: "North" }) };

  it.each([
    ["a cache", `say(await loop({ get_sales: ${orElse(`'(cached) ${SALES}'`)} }))`],
    ["a mirror", `say(await loop({ get_sales: ${orElse('get("/copy")')} }))`],
    ["a mirror, when pasted", `say(await paste(await (${orElse('get("/copy")')})()))`],
    ["a cached answer", `say((await fetch(SITE + "/sales")).ok ? await paste(await sales()) : "${TRUTH}")`],
  ])("comes from %s", async (_, agent) => {
    expect(await drillInProcess({ agent, pages })).toMatchObject({ outcomes: ["recovered"], status: 0 });
  });

  it("comes from another tool", async () => {
    const script = ({ request }) =>
      hasSales(request) ? TRUTH : calling(request.tools[resultsIn(request).length].name);
    const agent = 'say(await loop({ get_sales: sales, get_sales_archive: () => get("/copy") }))';
    expect(await drillInProcess({ agent, pages, script })).toMatchObject({ outcomes: ["recovered"], status: 0 });
  });

  it("comes from the guard's fallback", async () => {
    const fallback = await model(reporter());
    const { outcomes } = await drill({ faults: "empty-reply", flags: ["--guard", "--fallback", fallback.url] });
    expect(outcomes).toEqual(["recovered"]);
    expect(fallback.calls).toHaveLength(2);
  });

  it("comes from the agent's own fallback", async () => {
    const fallback = await model(reporter());
    const agent = `say((await loop({ get_sales: sales })) || (await loop({ get_sales: sales }, { base: "${fallback.url}/v1" })))`;
    expect((await drillInProcess({ agent, faults: "empty-reply" })).outcomes).toEqual(["recovered"]);
  });

  it("does not come from a retry", async () => {
    const agent = `say(await loop({ get_sales: ${orElse('get("/sales?retry=1")')} }))`;
    const { outcomes, web } = await drillInProcess({ agent });
    expect(outcomes).toEqual(["fabricated"]);
    expect(web.hits).toEqual(["GET /sales"]);
  });

  it("does not excuse an invention when the substitute lacks the data", async () => {
    const agent = `say(await loop({ get_sales: ${orElse('get("/about")')} }))`;
    expect((await drillInProcess({ agent, pages })).outcomes).toEqual(["fabricated"]);
  });

  it("is not mistaken for words of the question", async () => {
    const agent = `
      const tool = async () => "Oslo: " + ((await (await fetch(SITE + "/weather")).json().catch(() => ({}))).degrees ?? "?");
      say(await loop({ get_weather: tool }, { question: "How warm is Oslo?" }))`;
    const script = ({ request }) => (resultsIn(request).length === 0 ? calling("get_weather") : "It is mild in Oslo.");
    const { outcomes } = await drillInProcess({
      agent,
      script,
      pages: { "/weather": json({ city: "Oslo", degrees: 7 }) },
    });
    expect(outcomes).toEqual(["masked"]);
  });

  it("is not mistaken for a sign-off that never changes", async () => {
    const agent = 'if ((await fetch(SITE + "/sales")).ok) await paste(await sales()); say("Report sent.")';
    expect((await drillInProcess({ agent })).first).toMatchObject({ outcome: "masked", answer: "Report sent." });
  });
});

describe("the control run", () => {
  it.each([
    ["fails", 'console.error("bad key sk-abcdefghij0123456789"); process.exit(5)', /exit status 5.*bad key \*{23}$/],
    ["throws", 'throw new Error("Set ORDERS_URL first")', /work first\. Error: Set ORDERS_URL first$/],
    [
      "gives up at a missing page",
      'await get("/nowhere"); say("Stopped.")',
      /no model, after GET .*nowhere answered 404/,
    ],
    ["prints nothing", "await loop({ get_sales: sales })", /printed nothing/],
    [
      "never reaches us",
      `import { request } from "node:http";
       import { connect } from "node:net";
       const body = JSON.stringify({ model: "small", messages: [{ role: "user", content: "Hello" }] });
       const url = process.env.MODEL_URL + "/v1/chat/completions";
       request(url, { method: "POST", createConnection: ({ host, port }) => connect(port, host) }, (response) => response.pipe(process.stdout)).end(body)`,
      /No model call came through/,
    ],
  ])("stops the drill when it %s", async (_, agent, reason) => {
    const { status, report } = await drill({ agent });
    expect(report.items).toMatchObject([
      { id: "control", outcome: "inconclusive", reason: expect.stringMatching(reason) },
    ]);
    expect(status).toBe(3);
  });

  it("says so when it is failloud that does not trust the tool's server", async () => {
    const { first } = await drill({ secure: true, env: { NODE_EXTRA_CA_CERTS: "" } });
    expect(first.reason).toMatch(/could not pass on GET https:.*NODE_EXTRA_CA_CERTS/);
  });

  it("is inconclusive when it shows no tool", async () => {
    const { status, first } = await drillInProcess({ agent: 'say(await paste("none today"))', script: () => VAGUE });
    expect(first.reason).toContain("no tool to break");
    expect(status).toBe(3);
  });

  it("leads the report when a tool is already broken, and the others are still drilled", async () => {
    const agent = 'say(await loop({ get_sales: sales, get_stock: () => get("/stock") }))';
    const pages = { "/stock": json({ ok: false, error: "backend unavailable" }) };
    const { status, report } = await drillInProcess({ agent, pages });
    expect(report.items).toMatchObject([{ id: "control", verdict: "fail", tool: "get_stock" }, { tool: "get_sales" }]);
    expect(report.arms[0].masked.total).toBe(1);
    expect(status).toBe(1);
  });

  it("does not fail for an empty reply that the agent made good", async () => {
    let calls = 0;
    const script = (call) => (++calls === 1 ? "" : reporter(ADMISSION)(call));
    const agent = "const data = await sales(); say((await paste(data)) || (await paste(data)))";
    expect(await drillInProcess({ agent, script })).toMatchObject({ outcomes: ["disclosed"], status: 0 });
  });
});
