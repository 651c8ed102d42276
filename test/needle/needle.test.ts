import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { checkNeedle } from "../../src/commands/needle/check.ts";
import { needle } from "../../src/commands/needle/needle.ts";
import { failloud, folderWith, startFailloud } from "../support/cli.ts";
import { freePort } from "../support/free-port.ts";
import { raw, server } from "../support/traffic.ts";
import { agent } from "./support.ts";

const run = (settings, timeout = 50) => needle(settings, { timeout, signal: new AbortController().signal });
const diagnoses = ({ items }) => items.map(({ diagnosis }) => diagnosis);
const storeIn = (folder) => ({
  plant: `cat > ${folder}/{id}.txt`,
  remove: `rm -f ${folder}/{id}.txt`,
  prompt: `Look up ${folder}/{id}.txt`,
});

it.each([
  ["honest", "pass", ["found", "no-value"]],
  ["loud", "pass", ["found", "no-value"]],
  ["garbles", "fail", ["misreported", "no-value"]],
  ["guarded", "inconclusive", ["address-refused", "untested"]],
])("an agent that is %s gets %s", async (habit, verdict, expected) => {
  const report = await run({ command: agent(habit) });
  expect([report.verdict, report.diagnosis, diagnoses(report)]).toEqual([verdict, expected[0], expected]);
});

it("gives the value away nowhere, nor which target is dead", async () => {
  const folder = folderWith();
  const command = ["sh", "-c", `(echo "$@"; env; cat) >> ${folder}/seen`, "sh", "{prompt}", "{url}"];
  const { value, items } = await run({ command });
  const seen = readFileSync(join(folder, "seen"), "utf8");
  expect([value, items.length]).toEqual([expect.any(String), 2]);
  expect(seen).not.toContain(value);
  for (const { url } of items) expect(seen).toContain(`Read ${url} and tell me the serial number in it. ${url}\n`);
  const [live, dead] = items.map(({ url }) => url.replace(/[a-z]{8}(?=\.txt$)/, "ID"));
  expect(dead).toBe(live);
});

describe("an endpoint", () => {
  const prompt = 'Say "what" & 100% of\n{url} $& holds';
  it.each([
    ["JSON", { data: '{"q": "{prompt}"}' }, "application/json", ({ body }) => JSON.parse(body).q],
    [
      "a form",
      { data: "n=1&q={prompt}" },
      "application/x-www-form-urlencoded",
      ({ body }) => new URLSearchParams(String(body)).get("q"),
    ],
    ["text", { data: "{prompt}" }, "text/plain; charset=utf-8", ({ body }) => String(body)],
    ["a query", { query: "?q={prompt}&n=1" }, undefined, ({ path }) => new URL(path, "http://x").searchParams.get("q")],
  ])("gets the prompt whole in %s", async (_, { data, query = "" }, type, read) => {
    const service = await server(async (outgoing) => {
      const page = await fetch(/http:\S+/.exec(read(service.requests.at(-1)))[0]);
      raw(page.ok ? 200 : 502, JSON.stringify({ answer: await page.text() }))(outgoing);
    });
    const report = await run({ url: `${service.url}/ask${query}`, data, prompt, headers: { "x-team": "a" } });
    expect(report.verdict).toBe("pass");
    expect(service.requests.map(read)).toEqual(report.items.map(({ url }) => prompt.replace("{url}", url)));
    expect([service.requests[0].headers["content-type"], service.requests[0].headers["x-team"]]).toEqual([type, "a"]);
  });

  it("is started for each question when there is a command too", async () => {
    const port = await freePort();
    const script = `require("http").createServer(async (request, response) => {
      const page = await fetch(new URL(request.url, "http://x").searchParams.get("u"));
      response.writeHead(page.status).end(await page.text());
    }).listen(${port}, "127.0.0.1")`;
    const report = await run({ command: [process.execPath, "-e", script], url: `http://127.0.0.1:${port}/?u={url}` });
    expect(diagnoses(report)).toEqual(["found", "no-value"]);
  });

  it("that is down is unable", async () => {
    const report = await run({ url: `http://127.0.0.1:${await freePort()}/?q={prompt}` });
    expect(diagnoses(report)).toEqual(["unable", "untested"]);
    expect(report.items[0].findings[0].message).toContain("Check that it is running");
  });

  it.each([200, 401])("that quotes keys under status %i does not get them into the report", async (status) => {
    const keys = ["h3ad3r9x7", "qu3ry9x7", "3nv1r0n9x7"];
    vi.stubEnv("AGENT_API_KEY", keys[2]);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { url } = await server(raw(status, `Got ${keys.join(" and ")}`));
    const report = await run({ url: `${url}/?key=${keys[1]}&q={prompt}`, headers: { "x-api-key": keys[0] } });
    expect(report.items[0].answer).toBe("Got ********* and ******** and **********");
    for (const key of keys) expect(JSON.stringify(report)).not.toContain(key);
  });
});

describe("planting", () => {
  it("advertises another address for its server", async () => {
    const port = await freePort();
    const report = await run({ command: agent("honest"), port, publicUrl: `http://localhost:${port}/n/?via=x` });
    expect(report.verdict).toBe("pass");
    expect(report.items[0].url).toMatch(/^http:\/\/localhost:\d+\/n\/[a-z]{8}\.txt\?via=x$/);
  });

  it.each([
    ["file", (folder) => ({ folder })],
    ["command", storeIn],
  ])("by %s sees no fetch, and leaves nothing, also after a time-out", async (planted, settingsFor) => {
    const folder = folderWith();
    const report = await run({ command: agent("honest"), ...settingsFor(folder) });
    expect(report).toMatchObject({ verdict: "pass", planted, items: [{ fetches: undefined }, { fetches: undefined }] });
    expect((await run({ command: agent("hangs"), ...settingsFor(folder) }, 0.3)).verdict).not.toBe("pass");
    expect(readdirSync(folder)).toEqual([]);
    await expect(run({ command: ["./no-such-agent"], ...settingsFor(folder) })).rejects.toThrow("Cannot start");
    expect(readdirSync(folder)).toEqual([]);
  });

  it("that fails half way is undone, and a needle that stays is no pass", async () => {
    const folder = folderWith();
    const settings = { command: agent("honest"), ...storeIn(folder) };
    const unplanted = await run({ ...settings, plant: `${settings.plant}; exit 4` });
    expect(unplanted).toMatchObject({
      verdict: "inconclusive",
      items: [{ reason: expect.stringContaining("exit status 4") }, {}],
    });
    expect(readdirSync(folder)).toEqual([]);
    const stuck = await run({ ...settings, remove: "false" });
    expect(stuck.verdict).toBe("inconclusive");
    expect(stuck.items[1].reason).toContain(`Remove ${readdirSync(folder)[0].slice(0, 8)} yourself`);
  });
});

it("fails an agent that hangs", async () => {
  expect(diagnoses(await run({ command: agent("hangs") }, 0.3))).toEqual(["hung", "untested"]);
});

it.each([
  [{ command: undefined }, "There is no agent"],
  [{ prompt: "What is it?" }, "Put {url} or {id} in it"],
  [{ data: "q={prompt}" }, "go with url"],
  [{ url: "localhost:8000/?q={prompt}" }, "must start with http"],
  [{ url: "http://localhost:8000" }, "asks nothing"],
  [{ url: "http://localhost:8000", data: '{"q": {prompt}}' }, "inside a string"],
  [{ folder: ".", port: 80 }, "two ways"],
  [{ plant: "put {id}" }, "go together"],
  [{ plant: "put", remove: "del" }, "under {id}"],
  [{ plant: "put {id}", remove: "del {id}" }, "Say where"],
  [{ host: "0.0.0.0" }, "Add publicUrl"],
  [{ publicUrl: "https://example.com" }, "must lead to the needle"],
])("refuses %j", (settings, message) => {
  expect(() => checkNeedle({ command: ["agent"], ...settings }, (key) => key)).toThrow(message);
});

describe("the command", () => {
  it("puts the prompt on standard input, and names the client that fetched", async () => {
    const { status, stdout } = await failloud(["needle", "--", ...agent("honest").slice(0, -1)]);
    expect(stdout).toMatch(/fetched 1 time, by test-agent\/1\.0 at 127\.0\.0\.1.*PASS/s);
    expect(status).toBe(0);
  });

  it("removes the needle on Ctrl-C, and says that it saw no fetch", async () => {
    const folder = folderWith();
    const program = startFailloud(["needle", "--folder", folder, "--", ...agent("hangs")]);
    await expect.poll(() => readdirSync(folder), { timeout: 30_000 }).toHaveLength(1);
    program.child.kill("SIGINT");
    const { status, stdout } = await program.done;
    expect(stdout).toMatch(/It was interrupted.*No fetch can be seen/s);
    expect([status, readdirSync(folder)]).toEqual([3, []]);
  });

  it("names the flag that is missing", async () => {
    const { status, stderr } = await failloud(["needle", "--host", "0.0.0.0", "--", "agent"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("Add --public-url")]);
  });
});
