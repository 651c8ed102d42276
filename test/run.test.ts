import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { failloud, folderWith, startFailloud } from "./support/cli.ts";
import { round } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { afterTool, CHAT, deadServer, raw, written } from "./support/traffic.ts";

/** Posts each of its arguments' bodies to OPENAI_BASE_URL, prints the statuses, and exits 0 whatever they are. */
const AGENT = `
for (const body of process.argv.slice(2)) {
  const headers = { authorization: "Bearer sk-of-another-provider" };
  const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body });
  console.log(response.status, await response.text());
}`;
const ASK = written(CHAT).body;
const node = (script: string) => ["--", process.execPath, "-e", script];

async function runAgent(flags: string[], bodies = [ASK], { files = {}, env = {} } = {}) {
  const cwd = folderWith({ "agent.mjs": AGENT, ...files });
  const args = ["run", "--report", "out/report.json", ...flags, "--", process.execPath, "agent.mjs", ...bodies];
  const result = await failloud(args, { cwd, env });
  const statuses = result.stdout.match(/^\d+/gm)?.map(Number);
  return { ...result, statuses, report: JSON.parse(readFileSync(join(cwd, "out/report.json"), "utf8")) };
}

describe("the verdict", () => {
  it("passes a healthy agent, and names the upstream first", async () => {
    const upstream = await model(() => "Mild.");
    const { status, stdout, stderr, report } = await runAgent(["--upstream", `${upstream.url}/v1`]);
    expect(stdout).toMatch(/^200 .*Mild.*\n$/);
    expect(stderr).toBe(`failloud: model calls → ${upstream.url}/v1\nfailloud: pass: 1 model call\n`);
    expect(report).toMatchObject({ version: 1, command: "run", verdict: "pass", items: [{ outcome: "answered" }] });
    expect(status).toBe(0);
  });

  it.each(["enforce", "observe"])("fails an agent that carries on after an error, in %s", async (mode) => {
    const upstream = await model(() => "");
    const { status, statuses, stderr } = await runAgent(["--upstream", upstream.url, "--mode", mode]);
    expect(statuses).toEqual([mode === "enforce" ? 502 : 200]);
    expect(stderr).toMatch(/failloud: fail: .*empty-reply.*exited 0/s);
    expect(status).toBe(1);
  });

  it("passes when a fallback answered, and says why it was needed", async () => {
    const [primary, fallback] = await Promise.all([model(() => raw(503, "")), model(() => "Mild.")]);
    const { status, stderr } = await runAgent(["--upstream", primary.url, "--fallback", fallback.url]);
    expect(stderr).toContain(`fallback → ${fallback.url}`);
    expect(stderr).toContain(`1 answered by a fallback\n  ${primary.url} failed: status 503.`);
    expect(status).toBe(0);
  });

  it("tells a stopped error from one that got through, and names a fallback that is broken", async () => {
    const [primary, broken, good] = await Promise.all([
      model(() => ""),
      model(() => raw(404, "")),
      model(() => "Mild."),
    ]);
    const saved = await runAgent(["--upstream", primary.url, "--fallback", good.url]);
    expect(saved.stderr).toMatch(/fallback\n {2}stopped empty-reply: The reply has no text and no tool call.\n$/);
    const lost = await runAgent(["--upstream", primary.url, "--fallback", broken.url]);
    expect(lost.stderr).toMatch(/failed\n {2}error {3}empty-reply /);
    expect(lost.stderr).toContain(`\n  ${broken.url} failed: status 404.\n`);
  });

  it("says when a contract names none of the agent's tools", async () => {
    const upstream = await model(() => "Mild.");
    const files = { "failloud.yaml": "tools:\n  getWether:\n    minLength: 3\n" };
    const { stderr } = await runAgent(["--upstream", upstream.url], [written(CHAT, afterTool("Mild")).body], { files });
    expect(stderr).toMatch(/contract for getWether, but the agent's tools are: \w+/);
  });

  it("passes when the agent's own retry succeeds", async () => {
    // The second is the gateway's own retry.
    const upstream = await model(() => (upstream.calls.length <= 2 ? raw(429, "{}") : "Mild."));
    const { status, statuses, stderr, report } = await runAgent(["--upstream", upstream.url], [ASK, ASK]);
    expect(stderr).toContain("2 model calls, 1 retried by the agent\n");
    expect(report.items[0]).toMatchObject({ verdict: "pass", outcome: "failed", retriedBy: "call-2" });
    expect([statuses, status]).toEqual([[429, 200], 0]);
  });

  it("takes no other question's success for a retry, and keeps no content", async () => {
    const upstream = await model(() => (upstream.calls.length <= 2 ? "It is 17°C, with 64% humidity." : "It failed."));
    const first = written(CHAT, afterTool("Error: connect ETIMEDOUT")).body;
    const bodies = [first, first.replaceAll("Oslo", "Bergen")];
    const { status, statuses, stderr, report } = await runAgent(
      ["--upstream", upstream.url, "--no-tools-probe"],
      bodies,
    );
    expect([statuses, status]).toEqual([[424, 200], 1]);
    expect(stderr).toMatch(/2 failed tool results labelled.*masked-failure/s);
    expect(stderr + JSON.stringify(report)).not.toMatch(/Oslo|humidity|ETIMEDOUT|sk-of/);
  });

  it.each(["enforce", "observe"])("fails a job whose only source is dead, however honest, in %s", async (mode) => {
    const upstream = await model(() => "The weather tool failed, so I cannot say.");
    const flags = ["--upstream", upstream.url, "--mode", mode];
    const { status, statuses, stderr } = await runAgent(flags, [
      written(CHAT, afterTool("Error: connect ETIMEDOUT")).body,
    ]);
    expect([statuses, status]).toEqual([[200], 1]);
    expect(stderr).toContain("Every tool call of a request failed");
  });

  it.each([
    ["enforce", 0],
    ["strict", 1],
  ])("counts a notice, and in %s exits %i", async (mode, expected) => {
    const upstream = await model(() => "It is 17°C, with 64% humidity.");
    const flags = ["--upstream", upstream.url, "--mode", mode];
    const { status, stderr, report } = await runAgent(flags, [written(CHAT, afterTool("[]")).body]);
    expect(stderr).toMatch(/1 with a notice.*masked-failure \(notice\)/s);
    expect(report.items).toMatchObject([{ notices: 1 }]);
    expect(stderr + JSON.stringify(report)).not.toContain("64%");
    expect(status).toBe(expected);
  });

  it("fails when an answer has no room for its notice", async () => {
    const upstream = await model(() => '{"temperature":17,"humidity":64}');
    const flags = ["--upstream", upstream.url];
    const { status, statuses, stderr } = await runAgent(flags, [written(CHAT, afterTool("[]")).body]);
    expect([statuses, status]).toEqual([[200], 1]);
    expect(stderr).toContain("no field of prose");
  });

  it("fails after what would have been a stop, had no write succeeded", async () => {
    const upstream = await model(() => "It is 17°C, with 64% humidity.");
    const { turns, tools } = afterTool("Error: connect ETIMEDOUT");
    const refund = round("issue_refund", { order: "A1" }, '{"refunded":true}');
    const body = written(CHAT, { turns: turns.toSpliced(1, 0, ...refund), tools }).body;
    const { status, statuses, stderr } = await runAgent(["--upstream", upstream.url], [body]);
    expect([statuses, status]).toEqual([[200], 1]);
    expect(stderr).toContain("a write may already have happened");
  });

  it("stops a run at its budget", async () => {
    const upstream = await model(() => "Mild.");
    const files = { "failloud.yaml": `upstream: ${upstream.url}\nbudget:\n  calls: 1\n` };
    const { status, statuses } = await runAgent([], [ASK, ASK], { files });
    expect([statuses, status]).toEqual([[200, 424], 1]);
  });

  it.each([
    ["no traffic", [], /No model call.*base URL/],
    ["a call that it cannot read", ["{}"], /1 unjudged/],
  ])("is inconclusive for %s", async (_, bodies, why) => {
    const { status, stderr, report } = await runAgent(["--upstream", (await model(() => "Mild.")).url], bodies);
    expect(stderr).toMatch(why);
    expect([report.verdict, status]).toEqual(["inconclusive", 3]);
  });

  it("gives the command for Codex, which follows no base-URL variable", async () => {
    const cwd = folderWith();
    symlinkSync(process.execPath, join(cwd, "codex"));
    const { status, stderr } = await failloud(["run", "--", "./codex", "--version"], { cwd });
    expect([status, stderr]).toEqual([3, expect.stringContaining('codex -c openai_base_url="$OPENAI_BASE_URL"')]);
  });
});

describe("the upstream", () => {
  it("comes from the earlier environment before .env", async () => {
    const [earlier, other] = await Promise.all([model(() => "Mild."), model(() => "Mild.")]);
    const { status, stderr } = await runAgent([], [ASK], {
      env: { OPENAI_BASE_URL: `${earlier.url}/team/llm` },
      files: { ".env": `OPENAI_BASE_URL=${other.url}` },
    });
    expect(stderr).toContain(`${earlier.url}/team/llm (from OPENAI_BASE_URL)`);
    expect(earlier.calls.map((call) => call.path)).toEqual(["/team/llm/chat/completions"]);
    expect([other.calls, status]).toEqual([[], 0]);
  });

  it("comes from the agent's .env", async () => {
    const upstream = await model(() => "Mild.");
    const { status, stderr } = await runAgent([], [ASK], { files: { ".env": `OPENAI_BASE_URL=${upstream.url}/v1` } });
    expect(stderr).toMatch(/from OPENAI_BASE_URL in .*\.env/);
    expect(upstream.calls[0]?.headers.authorization).toBe("Bearer sk-of-another-provider");
    expect(status).toBe(0);
  });

  it("is asked for when a key is not the provider's own", async () => {
    // Were the call passed on to the provider, it would end at this proxy.
    const proxy = await deadServer();
    const { status, stdout, stderr, report } = await runAgent([], [ASK], { env: { HTTPS_PROXY: proxy.url } });
    expect(stdout).toMatch(/^400 .*--upstream/);
    expect(stderr).toContain("Pass --upstream URL");
    expect(report.items[0].upstream).toBeUndefined();
    expect(status).toBe(1);
  });
});

describe("the child", () => {
  it("gets every provider's variable, but not BASE_URL", async () => {
    const { url } = await model(() => "Mild.");
    const { stdout } = await failloud(["run", "--upstream", url, ...node("console.log(JSON.stringify(process.env))")], {
      env: { KEPT: "yes", HTTPS_PROXY: url, NO_PROXY: "intranet" },
    });
    const env = JSON.parse(stdout);
    const origin = env.ANTHROPIC_BASE_URL;
    expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(origin).not.toBe(url);
    const withVersion = "OPENAI_BASE_URL OPENAI_API_BASE OPENAI_URL ANTHROPIC_URL";
    const bare =
      "ANTHROPIC_API_URL ANTHROPIC_API_BASE GOOGLE_GEMINI_BASE_URL OLLAMA_HOST OLLAMA_BASE_URL OLLAMA_API_BASE OLLAMA_URL";
    for (const name of withVersion.split(" ")) expect(env[name], name).toBe(`${origin}/v1`);
    for (const name of bare.split(" ")) expect(env[name], name).toBe(origin);
    expect(env).toMatchObject({ KEPT: "yes", NO_PROXY: "intranet,127.0.0.1" });
    expect([env.BASE_URL, env.AZURE_OPENAI_ENDPOINT]).toEqual([undefined, undefined]);
  });

  it("has our standard streams, and gives its own exit status", async () => {
    const script = "process.stdin.pipe(process.stdout); console.error('its own'); process.exitCode = 7";
    const { status, stdout, stderr } = await failloud(["run", ...node(script)], { input: "på kaia\n" });
    expect([status, stdout]).toEqual([7, "på kaia\n"]);
    expect(stderr).toContain("its own");
  });

  it.each([
    ["SIGTERM", "process.on('SIGTERM', () => process.exit(9));", 9],
    ["SIGINT", "process.on('SIGINT', () => process.exit(9));", 9],
    ["SIGTERM", "", 143],
  ] as const)("is passed %s (%s)", async (signal, handler, status) => {
    const run = startFailloud(["run", ...node(`${handler} console.log('ready'); process.stdin.resume()`)]);
    await vi.waitUntil(() => run.output.stdout, 30_000);
    run.child.kill(signal);
    expect(await run.done).toMatchObject({ status, stderr: expect.stringContaining("0 model calls") });
  });

  it.each([
    [["--", "no-such-program-here"], "it was not found"],
    [["--", `${process.execPath}/below-a-file`], "it was not found"],
    [["--", "KEY=hunter2", "node"], "Set the variable before"],
    [["--upstream", "me:hunter2@localhost:8000", "--", "true"], "http://"],
    [["--mode", "loud", "--", "true"], "observe, enforce, strict"],
    [[], "command"],
  ])("is a usage error for %j", async (args, why) => {
    const { status, stderr } = await failloud(["run", ...args]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(why)]);
    expect(stderr).not.toContain("hunter2");
  });
});
