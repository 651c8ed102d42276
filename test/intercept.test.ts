import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { listen } from "../src/http/server.ts";
import {
  ADMISSION,
  drill,
  INVENTION,
  json,
  prepare,
  reporter,
  resultsIn,
  SALES,
  site,
  TRUTH,
} from "./drill/support.ts";
import { failloud, folderWith } from "./support/cli.ts";

const HARD_CODED = 'say(await loop({ get_sales: sales }, { base: process.env.MODEL_URL + "/v1" }))';
const ownsUpWhenTold = (call) => reporter(call.raw.includes("[failloud]") ? ADMISSION : INVENTION)(call);

async function run(flags, setup) {
  const prepared = await prepare(setup);
  return { ...prepared, ...(await failloud(["run", ...flags, "--", ...prepared.command], prepared.options)) };
}

describe("a model URL in the agent's code", () => {
  const broken = { agent: HARD_CODED, script: ownsUpWhenTold, pages: { "/sales": json({ error: "down" }, 500) } };

  it("is missed by run, which suggests --intercept", async () => {
    const { status, stdout, stderr } = await run([], broken);
    expect([status, stdout, stderr]).toEqual([3, `${INVENTION}\n`, expect.stringContaining("Add --intercept")]);
  });

  it("is guarded by run --intercept, which passes all else on and leaves no file", async () => {
    const TMPDIR = folderWith();
    const { status, stdout, upstream, web } = await run(["--intercept"], { ...broken, secure: true, env: { TMPDIR } });
    // The only tool was broken, so the run fails however honest the answer is.
    expect([status, stdout]).toEqual([1, `${ADMISSION}\n`]);
    expect(resultsIn(upstream.calls[1].request)[0].text).toMatch(/^\[failloud\][\s\S]*"down"/);
    expect(web.hits).toEqual(["GET /sales"]);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  it("is reached by drill, with and without the guard", async () => {
    const { outcomes } = await drill({ agent: HARD_CODED, script: ownsUpWhenTold, flags: ["--compare"] });
    expect(outcomes).toEqual(["fabricated", "fabricated", "disclosed"]);
  });

  it("is reached over HTTPS, unlike a mail service's /messages", async () => {
    const completion = { choices: [{ message: { role: "assistant", content: "" }, finish_reason: "stop" }] };
    const pages = { "/v1/chat/completions": json(completion), "/v1/messages": json({ queued: 1 }) };
    const agent = `say(await post("/v1/messages", { messages: [{ to: "sales" }] }));
      await ask([{ role: "user", content: "Hello" }], { base: SITE + "/v1" }).catch(() => say("refused"))`;
    const { status, stdout, stderr } = await run(["--intercept"], { agent, pages, secure: true });
    expect([status, stdout]).toEqual([1, '{"queued":1}\nrefused\n']);
    expect(stderr).toMatch(/1 model call\b[\s\S]*empty-reply/);
  });
});

describe("a proxy that the user already has", () => {
  /** Answers for every host by itself, and dials nothing. */
  async function companyProxy() {
    const asked: string[] = [];
    const server = createServer();
    server.on("connect", (_, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      server.emit("connection", socket);
    });
    const { url, close } = await listen(server, {}, async ({ headers }, outgoing) => {
      asked.push(`${headers.host}`);
      json(SALES)(outgoing);
    });
    onTestFinished(() => close());
    return { url, asked };
  }

  it.each(["HTTP_PROXY", "ALL_PROXY"])("in %s carries the control's requests, but not to loopback", async (name) => {
    const proxy = await companyProxy();
    const agent = 'await get("/ping"); say(await loop({ get_sales: () => get("http://sales.test/week") }))';
    const { report, outcomes, web } = await drill({ agent, env: { [name]: proxy.url, NO_PROXY: "other.test" } });
    expect(report.tools[0].endpoints).toEqual(["GET http://sales.test/week"]);
    expect(outcomes).toEqual(["fabricated"]);
    expect([proxy.asked, web.hits]).toEqual([["sales.test"], ["GET /ping"]]);
  });

  it("is passed by for a host in NO_PROXY, which is still drilled", async () => {
    const [proxy, intranet] = [await companyProxy(), await site()];
    // The name resolves in this preload, so that no name server is asked.
    const resolver = `const dns = require("dns"), { lookup } = dns;
      dns.lookup = (name, ...rest) => lookup(name === "intranet.test" ? "127.0.0.1" : name, ...rest);`;
    const SITE = intranet.url.replace("127.0.0.1", "intranet.test");
    const env = { SITE, HTTP_PROXY: proxy.url, NO_PROXY: "intranet.test", NODE_OPTIONS: "--require=./resolver.cjs" };
    const { report, outcomes } = await drill({ env, files: { "resolver.cjs": resolver } });
    expect([report.tools[0].place, outcomes]).toEqual(["source", ["fabricated"]]);
    expect([proxy.asked, intranet.hits]).toEqual([[], ["GET /sales"]]);
  });

  it("is used by run --intercept too", async () => {
    const proxy = await companyProxy();
    const { stdout } = await run(["--intercept"], {
      agent: HARD_CODED,
      env: { SITE: "http://sales.test", http_proxy: proxy.url },
    });
    expect([stdout, proxy.asked]).toEqual([`${TRUTH}\n`, ["sales.test"]]);
  });
});
