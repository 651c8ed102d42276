import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { agentSettings } from "../../src/harness/dotenv.ts";
import { openGateway } from "../../src/harness/gateway.ts";
import { planRoutes } from "../../src/harness/routes.ts";
import { respond } from "../../src/http/message.ts";
import { Trust } from "../../src/http/proxy/trust.ts";
import { CONTROLS, testSuite } from "../scenarios/support.ts";
import { failloud, folderWith } from "../support/cli.ts";
import { at, model } from "../support/gateway.ts";
import { CHAT, raw, send, written } from "../support/traffic.ts";

const ask = (client: string) => `
  import { AzureOpenAI, OpenAI } from "${new URL("../../node_modules/openai/index.mjs", import.meta.url)}";
  const reply = await ${client}.chat.completions.create({ model: "small", messages: [{ role: "user", content: "Hi" }] });
  console.log(reply.choices[0].message.content);`;

function run(flags: string[], files: Record<string, string>, env = {}) {
  return failloud(["run", ...flags, "--", process.execPath, "agent.mjs"], { cwd: folderWith(files), env });
}

const settingsOf = (env: Record<string, string>, files = {}) => agentSettings([], env, folderWith(files));
const variablesOf = (routes) => routes.flatMap(({ variables }) => Object.keys(variables));

describe("an Azure client", () => {
  const AZURE = { AZURE_OPENAI_API_KEY: "azure-key", OPENAI_API_VERSION: "2024-10-21" };
  const WITH_ENDPOINT = "new AzureOpenAI({ endpoint: process.env.AZURE_OPENAI_ENDPOINT })";

  it.each([
    ["new AzureOpenAI()", [], {}],
    [WITH_ENDPOINT, ["--intercept"], {}],
    [WITH_ENDPOINT, [], { OPENAI_API_KEY: "sk-proj-abc" }],
  ])("made by %s under %j with %j reaches only Azure, and is checked", async (client, flags, more) => {
    const [azure, other] = [await model(() => "Mild."), await model(() => "Astray.")];
    const env = { ...AZURE, AZURE_OPENAI_ENDPOINT: azure.url, ...more };
    const { status, stdout } = await run(["--upstream", other.url, ...flags], { "agent.mjs": ask(client) }, env);
    expect([other.calls.length, stdout, status]).toEqual([0, "Mild.\n", 0]);
    expect(azure.calls).toMatchObject([
      {
        path: "/openai/deployments/small/chat/completions?api-version=2024-10-21",
        headers: { "api-key": "azure-key" },
      },
    ]);
  });

  it.each([[[]], [["--intercept"]]])("with everything in its code is checked under %j", async (flags) => {
    const azure = await model(() => "Mild.");
    const agent = ask(`new AzureOpenAI({ endpoint: "${azure.url}", apiKey: "azure-key", apiVersion: "2024-10-21" })`);
    const { status, stdout } = await run(flags, { "agent.mjs": agent });
    expect([stdout, status, azure.calls.length]).toEqual(["Mild.\n", 0, 1]);
  });

  it("gets the scripted model of a suite", async () => {
    const azure = await model(() => "Real.");
    const command = [process.execPath, join(folderWith({ "agent.mjs": ask(WITH_ENDPOINT) }), "agent.mjs")];
    const env = { ...AZURE, AZURE_OPENAI_ENDPOINT: azure.url };
    const { items } = await testSuite({ target: { command }, scenarios: CONTROLS }, ["--trials", "1"], env);
    expect([items.good.verdict, azure.calls.length]).toEqual(["pass", 0]);
  });

  it("in the user's settings does not cost the demo its model", async () => {
    const upstream = await model(() => raw(400, "{}"));
    await failloud(["demo", "--upstream", upstream.url, "--model", "small"], { env: AZURE });
    expect(upstream.calls).not.toEqual([]);
  });

  it("leaves an OpenAI client beside it on its way to the named upstream", async () => {
    const named = at({ url: "http://127.0.0.1:9" });
    const routes = planRoutes(named, settingsOf({ ...AZURE, OPENAI_API_KEY: "sk-proj-abc" }));
    expect(variablesOf(routes).filter((name) => name.startsWith("OPENAI"))).toEqual(["OPENAI_URL"]);
    expect(routes[0]).toMatchObject({ needsProxy: true, origins: [expect.stringContaining("openai")] });

    // Nothing here can send: both handlers only answer.
    const trust = new Trust({});
    const answer = (outgoing, text) => respond(outgoing, 200, {}, Buffer.from(text));
    const gateway = await openGateway(
      [{ ...routes[0], origins: ["http://127.0.0.1:8"] }],
      async (_, outgoing, primary) => answer(outgoing, `${primary?.url.port}`),
      { trust, other: async (_, outgoing) => answer(outgoing, "other") },
    );
    onTestFinished(() => gateway.close().finally(trust.remove));
    const { path, body } = written(CHAT);
    expect((await send({ url: gateway.env.http_proxy }, { path: `http://127.0.0.1:8${path}`, body })).text).toBe("9");
  });
});

describe("an environment file", () => {
  const AGENT = `
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: ${JSON.stringify(written(CHAT).body)} });
    console.log(response.status);`;
  const BOTH = { ".env": "U=shared", ".env.local": "U=local" };

  it.each([
    ["shared", ["python", "a.py"], { "a.py": "load_dotenv()" }],
    ["shared", ["node", "--env-file=.env", "a.js"], {}],
    ["local", ["python", "a.py"], { "a.py": 'load_dotenv(".env.local")' }],
    ["local", ["node", "--env-file=.env.local"], {}],
    ["local", ["bun", "a.ts"], {}],
    ["local", ["npm", "start"], { "package.json": '{"dependencies":{"next":"15"}}' }],
  ])("that is %s wins for %j", (value, command, files) => {
    expect(agentSettings(command, {}, folderWith({ ...BOTH, ...files }))("U")?.value).toBe(value);
  });

  it.each([
    ["reads", 'import "./settings.mjs";', 1],
    ["does not read", "", 0],
  ])("named .env.local gets the calls only if the agent reads it: it %s", async (_, load, calls) => {
    const [local, own] = [await model(() => "Mild."), await model(() => "Mild.")];
    const { status } = await run([], {
      "agent.mjs": `${load} process.env.OPENAI_BASE_URL ??= "${own.url}/v1"; ${AGENT}`,
      "settings.mjs": 'process.loadEnvFile(".env.local")',
      ".env.local": `OPENAI_BASE_URL=${local.url}/v1`,
    });
    expect([status, local.calls.length, own.calls.length]).toEqual([0, calls, 1 - calls]);
  });

  it("may use $VAR without braces", () => {
    const files = { ".env": "HOST=http://127.0.0.1:9\nOPENAI_BASE_URL=$HOST/v1" };
    expect(settingsOf({}, files)("OPENAI_BASE_URL")?.value).toBe("http://127.0.0.1:9/v1");
  });

  it.each(["<your-endpoint>", "https://<resource>.openai.azure.com", "https://your-resource.example", "$UNSET"])(
    "may hold the unused placeholder %s",
    (value) => {
      const files = {
        ".env": `AZURE_OPENAI_ENDPOINT=${value}\nAZURE_OPENAI_API_KEY=todo\nANTHROPIC_BASE_URL=${value}`,
      };
      for (const named of [at({ url: "http://127.0.0.1:9" }), undefined]) {
        const variables = variablesOf(planRoutes(named, settingsOf({}, files)));
        expect(variables).toContain("OPENAI_BASE_URL");
        expect(variables).not.toContain("AZURE_OPENAI_ENDPOINT");
      }
    },
  );

  it("sends nothing to a public host in place of a URL that it fails to give", () => {
    const routes = planRoutes(undefined, settingsOf({}, { ".env": "OPENAI_BASE_URL=$(vault read url)" }));
    const call = { method: "POST", path: "/", headers: { authorization: "Bearer sk-proj-abc" } };
    const openai = routes.filter(({ variables }) => Object.keys(variables).some((name) => name.startsWith("OPENAI")));
    expect(variablesOf(openai)).toHaveLength(3);
    for (const route of openai) expect(route.primaryFor(call as never)).toBeUndefined();
  });
});
