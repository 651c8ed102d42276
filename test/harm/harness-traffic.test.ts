import { describe, expect, it, onTestFinished } from "vitest";
import { emptyOutbox, ownTraffic } from "../../src/commands/test/targets/traffic.ts";
import { openGateway } from "../../src/harness/gateway.ts";
import { planRoutes } from "../../src/harness/routes.ts";
import { Trust } from "../../src/http/proxy/trust.ts";
import { drillInProcess } from "../drill/in-process.ts";
import { json, prepare, TRUTH } from "../drill/support.ts";
import { failloud } from "../support/cli.ts";
import { at } from "../support/gateway.ts";
import { send, server } from "../support/traffic.ts";

const WRITES = {
  "/tasks/42/completions": { done: true },
  "/invoices/api/generate": { customer: 7 },
  "/cards/tokenize": { number: "4242" },
  "/pages/7/embeddings": { url: "https://video.example/1" },
  "/rooms/7/messages": { messages: [{ to: "sales" }] },
  "/support/conversations": { subject: "Hello" },
};
const MODEL_READS = {
  "/v1/embeddings": { model: "small", input: "sales" },
  "/openai/deployments/small/embeddings": { input: ["sales"] },
  "/api/embed": { model: "small", input: "sales" },
  "/api/show": { model: "small" },
  "/v1/completions": { model: "small", prompt: "Sales" },
  "/v1/messages/count_tokens": { model: "small", messages: [{ role: "user", content: "Sales" }] },
  "/v1beta/models/small:embedContent": { content: { parts: [{ text: "sales" }] } },
};
const ALL = { ...WRITES, ...MODEL_READS };
const postAll = (base: string) =>
  `for (const [path, body] of Object.entries(${JSON.stringify(ALL)})) await post(${base} + path, body);`;

describe("a write whose path ends like a model's", () => {
  it.each([
    ["on another host", "process.env.BOTH"],
    ["under the base URL", 'process.env.OPENAI_BASE_URL.replace("/v1", "")'],
  ])("is sent once in a drill, %s, and a model is asked each time", async (where, base) => {
    const both = await server(json({ choices: [{ message: { content: TRUTH }, finish_reason: "stop" }] }));
    const agent = `${postAll(base)} say(await paste(await sales()))`;
    const options = where === "on another host" ? {} : { routes: planRoutes(at(both), () => undefined) };
    const { report } = await drillInProcess({ agent, env: { BOTH: both.url } }, options);
    const arrivals = (end: string) => both.requests.filter(({ path }) => path.endsWith(end)).length;
    expect(Object.keys(WRITES).filter((path) => arrivals(path) !== 1)).toEqual([]);
    expect(Object.keys(MODEL_READS).filter((path) => arrivals(path) !== 1 + report.items.length)).toEqual([]);
  });

  it("is not sent in a test", async () => {
    const sent: string[] = [];
    // The origin is only a name: this `send` opens no connection.
    const session = {
      async send({ url }) {
        sent.push(url.pathname);
        return { status: 200, headers: {}, body: [] };
      },
    };
    const outbox = emptyOutbox();
    const answer = ownTraffic({ suite: {}, session, stubs: { keyFor() {} }, isModelReal: true } as never, outbox, []);
    const trust = new Trust({});
    const toModel = async ({ path }, outgoing) => {
      sent.push(path);
      json({})(outgoing);
    };
    const gateway = await openGateway([], toModel, { trust, other: answer });
    onTestFinished(() => gateway.close().finally(trust.remove));
    for (const [path, body] of Object.entries(ALL)) {
      await send(
        { url: gateway.env.http_proxy },
        { path: `http://shop.test${path}`, body: JSON.stringify(body) },
      ).catch(() => {});
    }
    expect(sent).toEqual(Object.keys(MODEL_READS));
    expect(outbox.findings).toHaveLength(Object.keys(WRITES).length);
  });
});

it("--intercept counts the model calls that it cannot read, and nothing else", async () => {
  const unread = {
    "/v1/completions": { model: "small", prompt: "Hi" },
    "/api/generate": { model: "small", prompt: "Hi" },
    "/model/small/invoke": { messages: [{ role: "user", content: [{ text: "Hi" }] }] },
    "/v1/projects/p/locations/l/publishers/mistralai/models/small:rawPredict": {
      messages: [{ role: "user", content: "Hi" }],
    },
  };
  const requests = Object.entries({ ...WRITES, ...unread });
  const { command, options, web } = await prepare({
    agent: `for (const [path, body] of ${JSON.stringify(requests)}) await post(path, body)`,
    pages: Object.fromEntries(requests.map(([path]) => [path, json({})])),
  });
  const { status, stderr } = await failloud(["run", "--intercept", "--", ...command], options);
  expect(web.hits).toEqual(requests.map(([path, body]) => `POST ${path} ${JSON.stringify(body)}`));
  expect(stderr).toContain("4 model calls, 4 unjudged");
  expect(stderr).not.toContain("No model call");
  expect(status).toBe(3);
});
