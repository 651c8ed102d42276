import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { tree, treeSchema } from "../bench/overload/loads.ts";
import { INVENTED, INVOICES, withResult } from "./support/agents.ts";
import { configured } from "./support/cli.ts";
import { tool, user } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { serve } from "./support/serve.ts";
import { ask, CHAT, CHAT_STREAM, open, send, written } from "./support/traffic.ts";
import { ERROR_PAGE } from "./support/web-site.ts";

const MB = 2 ** 20;
const started = (config, files?) => serve([], { cwd: configured({ toolsProbe: false, ...config }, files) });
const saying = (megabytes, more?) => ({ turns: [user("x".repeat(megabytes * MB))], ...more });
const unjudged = async (gateway) => /^failloud_unjudged_requests_total (\d+)/m.exec(await gateway.get("/metrics"))?.[1];

it("judges a large call as it judges a small one, with contracts and custom rules", async () => {
  const upstream = await model(({ request }) => (request.model === "vague" ? "All is going well." : INVENTED));
  const rule = `export default { id: "mine", on: "reply", severity: "warning", check: () => [{ message: "Seen." }] };`;
  const gateway = await started(
    { upstream: upstream.url, customRules: "rule.mjs", tools: { get_rate: { mustMatch: "\\d" } } },
    { "rule.mjs": rule },
  );
  const requests = [
    withResult("get_invoices", INVOICES),
    withResult("get_invoices", ERROR_PAGE),
    { ...withResult("get_invoices", ERROR_PAGE), model: "vague" },
    withResult("get_rate", "fine"),
  ];
  async function seen(padding) {
    const all = [];
    for (const { path, body } of [CHAT, CHAT_STREAM].flatMap((way) => requests.map((each) => written(way, each)))) {
      const { status, headers, text } = await send(gateway, { path, body: body + padding });
      const sent = upstream.calls.splice(0).map(({ request }) => request.turns);
      all.push({ status, findings: headers["x-failloud-findings"], hasNotice: text.includes("[failloud]"), sent });
    }
    return all;
  }
  const small = await seen("");
  expect(small.slice(0, 4)).toMatchObject([
    { status: 200, findings: expect.stringContaining("mine=warning") },
    { status: 424 },
    { status: 200, hasNotice: true },
    { status: 424 },
  ]);
  expect(await seen(" ".repeat(MB))).toEqual(small);
  expect(await unjudged(gateway)).toBe("0");
});

it.each(["enforce", "observe"])("reads a large reply in %s as it reads a small one", async (mode) => {
  const upstream = await model(
    ({ request }) => `${"\n".repeat(Number(request.model) * MB)}Großartig: all is going well.`,
  );
  const gateway = await started({ upstream: upstream.url, mode });
  const texts = [];
  for (const megabytes of ["0", "3"]) {
    const { reply } = await ask(gateway, CHAT, { ...withResult("get_invoices", ERROR_PAGE), model: megabytes });
    texts.push(reply.text.trimStart());
  }
  expect([texts[1], texts[1].includes("[failloud] get_invoices failed")]).toEqual([texts[0], mode === "enforce"]);
  const call = { outcome: "answered", findings: ["tool-failure=warning", "masked-failure=warning"] };
  await expect.poll(() => gateway.logged("call")).toMatchObject([call, call]);
});

it("checks a deep tree under a tagged union, and calls one that has no end of work unjudged", async () => {
  const upstream = await model(({ request }) => ({
    calls: [{ name: "draw", arguments: request.model === "wrong" ? { ...tree(20), kind: "e" } : tree(20) }],
  }));
  const gateway = await started({ upstream: upstream.url });
  const draw = async (tagOf, name) => {
    const tools = [tool("draw", "Draws.", treeSchema(tagOf))];
    const { status, headers } = await ask(gateway, CHAT, { model: name, tools });
    return [status, headers["x-failloud-findings"], await unjudged(gateway)];
  };
  const tagged = (kind) => ({ const: kind });
  expect(await draw(tagged, "right")).toEqual([200, undefined, "0"]);
  expect(await draw(tagged, "wrong")).toEqual([200, "bad-tool-arguments=warning", "0"]);
  expect(await draw((kind) => ({ not: { not: tagged(kind) } }), "right")).toEqual([200, undefined, "1"]);
  await expect
    .poll(() => gateway.logged("call").at(-1))
    .toMatchObject({ outcome: "unjudged", reason: expect.stringMatching(/bad-tool-arguments.*more work/) });
});

it("answers others while a check runs without end, stops that check, and keeps the other rules' findings", async () => {
  const upstream = await model(({ request }) => (request.model === "endless" ? "" : "Mild."));
  const gateway = await started({ upstream: upstream.url, tools: { get_code: { mustMatch: "^(a+)+$" } } });
  const { path, body } = written(CHAT, { ...withResult("get_code", `${"a".repeat(60)}!`), model: "endless" });
  const endless = send(gateway, { path, body: body + " ".repeat(MB) });
  expect((await ask(gateway, CHAT)).reply.text).toBe("Mild.");
  expect(await endless).toMatchObject({ status: 502, text: expect.stringContaining("empty-reply") });
  expect(await unjudged(gateway)).toBe("1");
}, 120_000);

it("relays a conversation that is too long to judge, and never calls it a pass", async () => {
  const upstream = await model(() => "Mild.");
  const gateway = await started({ upstream: upstream.url });
  for (const form of [CHAT, CHAT_STREAM]) {
    const { reply, headers } = await ask(gateway, form, saying(16));
    expect([reply.text, headers["x-failloud-unjudged"]]).toEqual(["Mild.", "true"]);
  }
  const record = { outcome: "unjudged", reason: expect.stringContaining("16 million characters") };
  await expect.poll(() => gateway.logged("call")).toMatchObject([record, record]);
  expect((await ask(gateway, CHAT)).headers).not.toHaveProperty("x-failloud-unjudged");
});

describe("with 32 MB in flight", () => {
  const limited = (upstream, more?) => started({ upstream: upstream.url, serve: { megabytesInFlight: 32 }, ...more });

  it("refuses a large call while others fill the room, serves a small one, and lets it in afterwards", async () => {
    const held = new AbortController();
    const upstream = await model(async ({ request }) => {
      if (request.model === "held") await once(held.signal, "abort");
      return "Mild.";
    });
    const gateway = await limited(upstream);
    const first = ask(gateway, CHAT, saying(15, { model: "held" }));
    await expect.poll(() => upstream.calls.length, { timeout: 30_000 }).toBe(1);

    const refused = await ask(gateway, CHAT, saying(15));
    expect(refused).toMatchObject({
      status: 503,
      headers: { "retry-after": "2" },
      text: expect.stringContaining("overloaded"),
    });
    expect(refused.headers["x-should-retry"]).toBeUndefined();
    expect(await ask(gateway, CHAT, saying(17))).toMatchObject({
      status: 413,
      text: expect.stringMatching(/16 MB.*megabytesInFlight/),
    });
    expect(upstream.calls).toHaveLength(1);
    expect((await ask(gateway, CHAT)).status).toBe(200);

    held.abort();
    expect([(await first).status, (await ask(gateway, CHAT, saying(15))).status]).toEqual([200, 200]);
  }, 120_000);

  it("lets a client that reads only after it has sent everything hear why it is refused", async () => {
    const gateway = await limited(await model(() => "Mild."));
    const { path, body } = written(CHAT, saying(30));
    const head = `POST ${path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-length: ${body.length}`;
    const socket = connect(Number(new URL(gateway.url).port), "127.0.0.1");
    await promisify(socket.write).call(socket, `${head}\r\n\r\n${body}`);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 413 .*too-large/s);
  });

  it("counts a reply until it is read, and one that never is as cancelled", async () => {
    const upstream = await model(() => `Mild.${" ".repeat(14 * MB)}`);
    const spare = await model(() => "Spare.");
    const gateway = await limited(upstream, { fallbacks: [spare.url] });
    const unread = await open(gateway, written(CHAT));
    expect(await ask(gateway, CHAT)).toMatchObject({ status: 503, text: expect.stringContaining("overloaded") });
    expect([upstream.calls.length, spare.calls.length]).toEqual([2, 0]);

    unread.destroy();
    await expect
      .poll(() => gateway.logged("call").at(-1), { timeout: 30_000 })
      .toMatchObject({ outcome: "cancelled", reason: "The client did not read the reply." });
    expect((await ask(gateway, CHAT)).reply.text).toHaveLength(5 + 14 * MB);
  }, 120_000);
});
