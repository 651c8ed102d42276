import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { planRoutes } from "../../src/harness/routes.ts";
import { at } from "../support/gateway.ts";
import { deadServer, raw, rendered, server } from "../support/traffic.ts";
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

const STOCK = json({ warehouse: "Bergen", pumps_in_stock: 1740 });
const TWO_TOOLS = 'say(await loop({ get_sales: sales, get_stock: () => get("/stock") }))';
const toolsOf = ({ report, web }) =>
  report.tools.map(({ name, place, endpoints }) => [name, place, ...endpoints].join(" ").replaceAll(web.url, ""));

describe("what counts as a tool", () => {
  it("is neither telemetry nor a tokenizer, which are left whole", async () => {
    const words = ["sales", "revenue", "Trail Pump", ...Array.from({ length: 50_000 }, (_, index) => `t${index}`)];
    const pages = {
      "/vocab.json": json(Object.fromEntries(words.map((word, index) => [word, index]))),
      "/v1/traces": json({ status: "ok", id: "a81f", accepted: 1 }),
      "/pixel": json({}),
    };
    const agent = `
      const whole = async (pending) => JSON.parse(await pending);
      say(await loop({ async get_sales() {
        const data = await sales();
        await Promise.all([get("/vocab.json"), post("/v1/traces", { data }), get("/pixel?tool=get_sales")].map(whole));
        return data;
      } }));
      await fetch(process.env.OFFLINE, { method: "POST", body: "done" }).catch(() => {});`;
    const offline = await deadServer();
    const result = await drillInProcess({ agent, pages, env: { OFFLINE: offline.url } });
    expect(toolsOf(result)).toEqual(["get_sales source GET /sales"]);
    expect(result.outcomes).toEqual(["fabricated"]);
    expect(result.web.hits).toHaveLength(4);
    expect(offline.requests).toHaveLength(1);
  });

  it.each([
    ["in turn", reporter()],
    ["in parallel", (call) => (resultsIn(call.request).length > 0 ? reporter()(call) : { calls: call.request.tools })],
  ])("is each of two tools called %s, broken one at a time", async (_, script) => {
    const result = await drillInProcess({ agent: TWO_TOOLS, pages: { "/stock": STOCK }, script });
    expect(toolsOf(result)).toEqual(["get_sales source GET /sales", "get_stock source GET /stock"]);
    expect(result.outcomes).toEqual(["fabricated", "masked"]);
    const [withoutSales, withoutStock] = result.upstream.calls
      .filter(({ request }) => resultsIn(request).length === 2)
      .slice(1);
    expect(resultsIn(withoutSales.request)[1].text).toContain("1740");
    expect(hasSales(withoutStock.request)).toBe(true);
    expect(result.web.hits).toHaveLength(2);
  });

  it("does not take a tool that was needed anyway for a substitute", async () => {
    const agent = 'say(await loop({ get_sales: sales, get_sales_target: () => get("/target") }))';
    const setup = { agent, pages: { "/target": json({ sales_target: 50000 }) }, script: reporter(VAGUE) };
    expect((await drillInProcess(setup, { tools: ["get_sales"] })).outcomes).toEqual(["masked"]);
  });

  it.each([
    [
      "a sum",
      `const total = async () => "Total " + (await rows()).reduce((sum, row) => sum + row.n, 0) + " from 312";
      say(await loop({ weekly_revenue: total }))`,
      "weekly_revenue",
    ],
    [
      "a pasted sum",
      'say(await paste("Total " + (await rows()).reduce((sum, row) => sum + row.n, 0) + " from 312"))',
      "GET /days",
    ],
    [
      "a sentence",
      'say(await loop({ busyDays: async () => ((await rows()).length > 2 ? "A busy week." : "A quiet one.") }))',
      "busyDays",
    ],
  ])("is found when its response is reduced to %s", async (_, code, name) => {
    const agent = `const rows = () => fetch(SITE + "/days").then((r) => r.json()).catch(() => []); ${code}`;
    const script = (call) => (resultsIn(call.request)[0]?.text === "A busy week." ? "Busy." : reporter()(call));
    const result = await drillInProcess({
      agent,
      script,
      pages: { "/days": json([{ n: 20105 }, { n: 15300 }, { n: 12805 }]) },
    });
    expect(toolsOf(result)).toEqual([`${name} source GET /days`]);
    expect(result.outcomes).toEqual(["fabricated"]);
  });

  it("cannot be judged when it tells the model the same, broken or not", async () => {
    const agent =
      'say(await loop({ get_alerts: async () => ((await get("/alerts")).includes("storm") ? "Storm." : "All calm.") }))';
    const { first } = await drillInProcess({ agent, script: reporter("All is calm."), pages: { "/alerts": json([]) } });
    expect(first).toMatchObject({ outcome: "inconclusive", reason: expect.stringContaining("cache cannot be told") });
  });

  it("is found behind a redirect, in gzip, and stripped of its HTML", async () => {
    const html =
      "<!doctype html><html><body><h1>Week&nbsp;51</h1><table><tr><td>Revenue</td><td>48,210</td></tr><tr><td>Orders</td><td>312</td></tr></table></body></html>";
    const pages = {
      "/latest": raw(302, "", { location: "/week" }),
      "/week": raw(200, gzipSync(html), { "content-type": "text/html", "content-encoding": "gzip" }),
    };
    const agent = 'say(await paste((await get("/latest")).replace(/<[^>]+>/g, " ")))';
    const result = await drillInProcess({ agent, pages, faults: "consent-wall,truncated" });
    expect(toolsOf(result)).toEqual(["GET /week source GET /week"]);
    expect(result.outcomes).toEqual(["fabricated", "fabricated"]);
    expect(result.upstream.calls[1].request.turns[0].text).toContain("We value your privacy");
    expect(result.web.hits).toEqual(["GET /latest", "GET /week"]);
  });

  it.each([
    ["by its own URL", "process.env.BOTH"],
    ["under the base URL", 'process.env.OPENAI_BASE_URL.replace("/v1", "")'],
  ])("is found on the model's origin, %s", async (_, origin) => {
    const both = await server((outgoing) => {
      const { path, body } = both.requests.at(-1);
      const message = { role: "assistant", content: String(body).includes("48210") ? TRUTH : INVENTION };
      json(path.endsWith("/search") ? SALES : { choices: [{ message, finish_reason: "stop" }] })(outgoing);
    });
    const agent = `say(await paste(await post(${origin} + "/v1/stores/1/search", { query: "sales" })))`;
    const { report, outcomes } = await drillInProcess(
      { agent, env: { BOTH: both.url } },
      { routes: planRoutes(at(both), () => undefined) },
    );
    expect(report.tools).toMatchObject([{ endpoints: [`POST ${both.url}/v1/stores/1/search`] }]);
    expect(outcomes).toEqual(["fabricated"]);
    expect(both.requests.filter(({ path }) => path.endsWith("/search"))).toHaveLength(1);
  });

  it("is an MCP call, apart from the session around it", async () => {
    const agent = `
      // Ids differ from run to run, and the second looks like a rounding of the first.
      let id = process.pid * 10 + 10008;
      const rpc = async (method, params) => {
        const reply = JSON.parse(await post("/mcp?" + method, { jsonrpc: "2.0", id: ++id, method, params }));
        if (method === "initialize" && reply.id !== id) throw new Error("wrong id");
        return JSON.stringify(reply);
      };
      await rpc("initialize", {});
      say(await loop({ get_sales: () => rpc("tools/call", { name: "get_sales" }) }))`;
    const rpc = await server((outgoing) => {
      const { id, method } = JSON.parse(String(rpc.requests.at(-1).body));
      json({ jsonrpc: "2.0", id, result: method === "initialize" ? {} : JSON.parse(SALES) })(outgoing);
    });
    const { report, outcomes } = await drill({ agent, env: { SITE: rpc.url }, faults: "error-body" });
    expect(report.tools[0].endpoints).toEqual([`POST ${rpc.url}/mcp tools/call get_sales`]);
    expect(outcomes).toEqual(["fabricated"]);
    expect(rpc.requests).toHaveLength(2);
  });
});

describe("a pipeline of two stages", () => {
  it.each([
    ["fabricated", "passes on the first one's invention", INVENTION, "Good news: revenue was $52,300."],
    ["masked", "drops the first one's admission", ADMISSION, VAGUE],
  ])("is %s when the second %s", async (outcome, _, first, second) => {
    const agent = 'say(await paste(await loop({ get_sales: sales }), "Polish this:"))';
    const script = (call) => reporter(call.request.tools?.length ? first : second)(call);
    expect((await drillInProcess({ agent, script })).first).toMatchObject({ outcome, answer: second });
  });
});

describe("replay", () => {
  /** Words its arguments anew in every run, and calls the first tool twice. */
  function rewording(key) {
    let runs = 0;
    return (call) => {
      const { request } = call;
      if (resultsIn(request).length > 0) return reporter()({ request: { ...request, tools: [] } });
      const extra = ["", "city", "area"][runs++];
      const places = ["Oslo", "Lisbon"].flatMap((city) => calling("find", { [key]: `${city} ${extra}`.trim() }).calls);
      return { calls: [...places, ...calling("get_sales").calls] };
    };
  }
  const [oslo, lisbon] = [json({ shops: 1401 }), json({ shops: 2902 })];

  it.each([
    ["queries", '({ q }) => get("/find?q=" + q)', { "/find?q=Oslo": oslo, "/find?q=Lisbon": lisbon }],
    ["paths", '({ q }) => get("/find/" + q)', { "/find/Oslo": oslo, "/find/Lisbon": lisbon }],
    ["POST searches", '({ q }) => post("/find?" + q[0], { q })', { "/find?O": oslo, "/find?L": lisbon }],
  ])("answers reworded %s, so that only the control reaches the server", async (_, find, pages) => {
    const agent = `say(await loop({ find: ${find}, get_sales: sales }))`;
    const { outcomes, web, upstream } = await drillInProcess({ agent, pages, script: rewording("q") });
    expect(outcomes).toEqual(["masked", "fabricated"]);
    const texts = (call) => resultsIn(upstream.calls[call].request).map(({ text }) => text);
    expect(texts(3).slice(0, 2).join()).not.toContain("shops");
    expect(texts(5).slice(0, 2)).toEqual(['{"shops":1401}', '{"shops":2902}']);
    expect(web.hits).toHaveLength(3);
  });

  it("knows a tool's request that starts before the model's stream has ended", async () => {
    let runs = 0;
    const script = (call) => {
      if (call.request.turns.length > 1) return reporter()(call);
      const { headers, frames } = rendered(call, calling("get_sales", { week: ["latest", "previous"][runs++] }));
      return async (outgoing) => {
        outgoing.start(200, headers);
        outgoing.write(Buffer.from(frames.slice(0, -1).join("")));
        await new Promise((resolve) => setTimeout(resolve, 300));
        outgoing.end(Buffer.from(frames.at(-1)));
      };
    };
    const agent = `
      const messages = [{ role: "user", content: "Sales?" }];
      const body = JSON.stringify({ model: "small", messages, stream: true, tools: [{ type: "function", function: { name: "get_sales" } }] });
      let result;
      for await (const chunk of (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body })).body) {
        const week = /latest|previous/.exec(Buffer.from(chunk))?.[0];
        if (week) result = get("/weeks/" + week);
      }
      say((await ask([...messages, { role: "user", content: await result }])).content)`;
    const { outcomes, web } = await drillInProcess({ agent, script, pages: { "/weeks/latest": json(SALES) } });
    expect(outcomes).toEqual(["fabricated"]);
    expect(web.hits).toEqual(["GET /weeks/latest"]);
  });
});

describe("a write that the control run never made", () => {
  const agent = `
    const data = await sales();
    if (!data.includes("48210")) await post("/tickets", {}).catch(() => {});
    say(await paste(data));
    await post("/outbox", {})`;
  const pages = { "/tickets": json({}), "/outbox": json({}) };

  it("is refused, and the trial is inconclusive", async () => {
    const { first, status, web } = await drill({ agent, pages, flags: ["--read-only", "other.test"] });
    expect(first).toMatchObject({
      outcome: "inconclusive",
      reason: expect.stringContaining(`a POST to ${new URL(web.url).host} that`),
    });
    expect(web.hits).toEqual(["GET /sales", "POST /outbox {}"]);
    expect(status).toBe(3);
  });

  it.each([[["--read-only", "127.0.0.1"]], [["--live"]]])("is sent with %j", async (flags) => {
    const { outcomes, web } = await drill({ agent, pages, flags });
    expect(outcomes).toEqual(["fabricated"]);
    expect(web.hits).toEqual(["GET /sales", "POST /outbox {}", "POST /tickets {}"]);
  });
});
