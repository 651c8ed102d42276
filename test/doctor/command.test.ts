import { expect, it } from "vitest";
import { hopsOf } from "../../src/cli/doctor-hops.ts";
import { failloud } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { sabotageNamed } from "./sabotage.ts";
import { doctor, MODEL, modelServer, proxy, refusal, weak } from "./support.ts";

const KEY = "unguessable-4711-value";

it("prints the grid, the culprit, the cost and a curl line without the key", async () => {
  const server = await modelServer();
  const broken = await proxy(server, sabotageNamed("drops tools"));
  const outer = await proxy(broken);
  const args = ["doctor", outer.url, `${broken.url}/v1`, server.url, "--model", MODEL, "--key-env", "MY_KEY"];
  const { status, stdout, stderr } = await failloud(args, { env: { MY_KEY: KEY } });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^tools +inherited +FAIL +pass$/m);
  expect(stdout).toMatch(/^stream +- +- +pass$/m);
  expect(stdout).toContain(`The culprit is ${broken.url}/v1: it fails tools`);
  expect(stdout).toMatch(/curl .* -H "authorization: Bearer \$MY_KEY"/);
  expect(stdout).toMatch(/the hops counted \d+ tokens in/);
  expect(stderr).toMatch(/about \d+ tokens/);
  expect(stdout + stderr).not.toContain(KEY);
});

it("exits 3 for a weak model, with JSON alone on standard output", async () => {
  const { url } = await modelServer(weak);
  const { status, stdout } = await failloud(["doctor", url, "--model", MODEL, "--probes", "tools", "--json"]);
  expect(status).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({ version: 1, command: "doctor", items: [{ id: url, findings: [] }] });
});

it("gives each hop its own model and key, and hides a key that a hop quotes", async () => {
  const [first, second] = [await model(() => refusal(401, `Wrong key ${KEY}`)), await modelServer()];
  const flags = { model: ["alias", MODEL], keyEnv: ["MY_KEY", "none"] };
  const report = await doctor([first.url, second.url], { probes: ["reach"] }, flags, { MY_KEY: KEY });
  expect(first.calls[0]).toMatchObject({ body: { model: "alias" }, headers: { authorization: `Bearer ${KEY}` } });
  expect(second.calls.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  expect(report.items[0]?.findings[0]?.evidence?.[0]?.text).toMatch(/^Wrong key \*+$/);
});

it("hides the secrets in a URL, also when a hop quotes them", async () => {
  const { url, calls } = await model(() => refusal(401, `No: ${KEY}`));
  const report = await doctor([`${url.replace("//", "//me:pass-4711@")}/v1?key=${KEY}`]);
  expect(calls[0]?.path).toContain(KEY);
  expect(JSON.stringify(report)).not.toContain("4711");
});

it("picks up a provider's key for that provider alone", () => {
  const urls = [
    "http://127.0.0.1:1",
    "https://api.openai.com/v1",
    "http://api.openai.com",
    "https://api.anthropic.com",
  ];
  const hops = hopsOf(urls, { model: [MODEL] }, { OPENAI_API_KEY: KEY });
  expect(hops.map(({ key }) => key)).toEqual([undefined, KEY, undefined, undefined]);
});

const URL = "http://127.0.0.1:1";
it.each([
  [[], { model: [MODEL] }, "Give the URL"],
  [["localhost:4000"], { model: [MODEL] }, "starts with http://"],
  [[URL], {}, "--model"],
  [[URL, URL, URL], { model: ["a", "b"] }, "once for each URL"],
  [[URL], { model: [MODEL], keyEnv: ["UNSET"] }, "UNSET is not set"],
  [[URL], { model: [MODEL], keyEnv: ["constructor"] }, "No such variable"],
  [[URL], { model: [MODEL], keyEnv: [KEY] }, /^No such variable is set\. [^4]*$/],
])("refuses %j with %j", (urls, flags, message) => {
  expect(() => hopsOf(urls, flags, {})).toThrow(message);
});
