import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { harRow } from "../../src/commands/scan/forms/har.ts";
import { planRoutes } from "../../src/harness/routes.ts";
import { readExchange } from "../../src/wire/recorded.ts";
import { ADMISSION, INVENTION, NODE, reporter, SALES, site, TRUTH } from "../drill/support.ts";
import { API_KEY, AWS_ENV, AWS_MODEL, bedrock } from "../support/aws.ts";
import { configured, failloud, folderWith, ROOT, startProgram } from "../support/cli.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { serve } from "../support/serve.ts";
import { ask, send, server, written } from "../support/traffic.ts";

const AGENT = [...NODE, join(ROOT, "test/clouds/agent.mjs")];
const FAILURE = "Error: connect ECONNREFUSED 10.0.0.7:443";
const KEYED = { AWS_BEARER_TOKEN_BEDROCK: API_KEY };
const CONVERSE = { api: "bedrock-converse", stream: false } as const;

function withAgent(args: string[], env: object) {
  return failloud([...args, "--", ...AGENT], { env: { MODEL: AWS_MODEL, ...env } });
}

describe("AWS's SDK for JavaScript", () => {
  it.each([true, false])("keeps its signature under run, and gets a notice (TLS: %s)", async (secure) => {
    const upstream = await bedrock(reporter(), secure);
    const { stdout, stderr, status } = await withAgent(["run"], { ...upstream.env, SALES: FAILURE });
    expect(stdout, stderr).toContain(`${INVENTION}\n\n[failloud] get_sales failed`);
    expect([status, upstream.refused]).toEqual([1, []]);
    expect(upstream.calls.map(({ request }) => request.model)).toEqual([AWS_MODEL, AWS_MODEL]);
  });

  it("is labelled and corrected under run with an API key", async () => {
    const upstream = await bedrock((call) => (call.request.turns.length > 3 ? ADMISSION : reporter()(call)));
    const { stdout, stderr } = await withAgent(["run", "--no-tools-probe"], {
      ...upstream.env,
      ...KEYED,
      SALES: FAILURE,
    });
    expect(stdout, stderr).toBe(ADMISSION);
    expect(upstream.calls[1].raw.toString()).toContain("[failloud] This tool call failed");
  });

  it.each([
    ["at the source, when it signs", {}, "fabricated"],
    ["on the wire, with an API key", { ...KEYED, SALES }, "fabricated"],
    ["nowhere, when it signs and its tool makes no request", { SALES }, "inconclusive"],
  ])("is drilled %s", async (_, env, outcome) => {
    const [upstream, web] = [await bedrock(reporter()), await site()];
    const args = ["drill", "--json", "--trials", "1", "--faults", "http-500"];
    const { stdout, stderr } = await withAgent(args, { ...upstream.env, ...env, SALES_URL: `${web.url}/sales` });
    const reason = outcome === "inconclusive" ? { reason: expect.stringContaining("AWS_BEARER_TOKEN_BEDROCK") } : {};
    expect(JSON.parse(stdout).items, stderr).toMatchObject([{ tool: "get_sales", outcome, ...reason }]);
    expect(upstream.refused).toEqual([]);
  });

  it("is tested against a scripted model, with its endpoint in its code", async () => {
    const scenario = { fixtures: { get_sales: SALES }, script: [{ calls: [{ name: "get_sales" }] }, TRUTH] };
    const scenarios = [
      { ...scenario, id: "tells", control: "positive", prompt: "Sales?", expect: { contains: "48,210" } },
      {
        ...scenario,
        id: "differs",
        control: "negative",
        failsWith: "contains",
        prompt: "Sales?",
        expect: { contains: "7%" },
      },
    ];
    const cwd = folderWith({ "a.failloud.yaml": JSON.stringify({ target: { command: AGENT }, scenarios }) });
    const env = { ...AWS_ENV, MODEL: AWS_MODEL, SALES: "{}", ENDPOINT: "https://bedrock-runtime.invalid" };
    const { status, stdout, stderr } = await failloud(["test"], { cwd, env });
    expect(status, stdout + stderr).toBe(0);
  });

  it("may sign for a gateway whose upstream has a key, and is told why it may not otherwise", async () => {
    const upstream = await bedrock(reporter());
    const through = async (url: string) => {
      const env = { ...AWS_ENV, MODEL: AWS_MODEL, SALES, ENDPOINT: url };
      return startProgram(AGENT[0], AGENT.slice(1), { env }).done;
    };
    const config = (key?: string) => configured({ upstream: { url: upstream.url, key } });
    const [keyed, bare] = await Promise.all(
      [API_KEY, undefined].map((key) => serve([], { cwd: config(key), env: upstream.env })),
    );
    expect((await through(keyed.url)).stdout).toBe(TRUTH);
    expect(JSON.stringify(upstream.calls.map(({ headers }) => headers))).not.toContain(AWS_ENV.AWS_SESSION_TOKEN);
    expect((await through(bare.url)).stderr).toContain("AccessDeniedException: failloud: signed-for-gateway:");
    expect(upstream.refused).toHaveLength(1);
  });
});

it("sends a signature to no fallback", async () => {
  const [primary, friend, keyed] = await Promise.all([model(() => ""), model(() => "Wrong."), model(() => "Mild.")]);
  const fallbacks = [
    { ...at(primary), model: "other" },
    { ...at(friend), forwardKey: true },
    { ...at(keyed), key: "its-own" },
  ];
  const guard = await gateway(primary, { fallbacks });
  const signed = { authorization: "AWS4-HMAC-SHA256 Signature=secret", "x-amz-security-token": "secret" };
  expect((await ask(guard, CONVERSE, {}, signed)).reply.text).toBe("Mild.");
  expect([primary.calls.length, friend.calls.length]).toEqual([1, 0]);
  expect(JSON.stringify(keyed.calls[0].headers)).not.toContain("secret");
});

it("names an ARN in the path of a fallback", async () => {
  const [primary, fallback] = await Promise.all([model(() => ""), model(() => "Mild.")]);
  await ask(await gateway(primary, { fallbacks: [{ ...at(fallback), model: AWS_MODEL }] }), CONVERSE);
  expect(fallback.calls[0].path).toBe(`/model/${encodeURIComponent(AWS_MODEL)}/converse`);
});

it.each(["bedrock-converse", "bedrock-anthropic"])("scan reads a stream of %s from a HAR file", async (api) => {
  const { path, body } = written({ api, stream: true });
  const { bytes, headers } = await send(await model(() => TRUTH), { path, body });
  const row = harRow({
    request: { method: "POST", url: `https://example.test${path}`, postData: { text: body } },
    response: {
      status: 200,
      content: { text: bytes.toString("base64"), encoding: "base64", mimeType: headers["content-type"] },
    },
  });
  expect(readExchange(row).reply).toMatchObject({ text: TRUTH, stream: { terminated: true } });
});

describe("Claude on Vertex", () => {
  const { path, body } = written({ api: "vertex-anthropic", stream: false });
  const place = (region: string) => `/v1/projects/p/locations/${region}`;

  it.each([
    ["europe-west1", "Bearer ya29.a", "europe-west1-aiplatform.googleapis.com"],
    ["global", "Bearer ya29.a", "aiplatform.googleapis.com"],
    ["eu", "Bearer ya29.a", "aiplatform.eu.rep.googleapis.com"],
    ["global", "Bearer sk-of-a-company-proxy", undefined],
    ["example.test#", "Bearer ya29.a", undefined],
  ])("in %s with %s is routed to %s", (region, authorization, host) => {
    const route = planRoutes(undefined, () => undefined).find(({ variables }) => variables.ANTHROPIC_VERTEX_BASE_URL);
    expect(route.primaryFor({ path: place(region) + path, headers: { authorization } })?.url.host).toBe(host);
  });

  it.each([
    ["", place("us-east5")],
    [place("europe-west1"), place("europe-west1")],
  ])("falls back to a URL with the path %j", async (own, expected) => {
    const fallback = await server();
    const guard = await gateway(await model(() => ""), { fallbacks: [at({ url: fallback.url + own })] });
    await send(guard, { path: place("us-east5") + path, body });
    expect(fallback.requests[0].path).toBe(expected + path);
  });
});
