import { existsSync, readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { failloud, folderWith, ROOT, startProgram } from "../support/cli.ts";
import { freePort } from "../support/free-port.ts";
import { never, server } from "../support/traffic.ts";
import { ADMISSION, drill, INVENTION, reporter, resultsIn, startDrill } from "./support.ts";

const SOON = { timeout: 30_000 };
/** When its tool fails, it starts a process that ignores signals and listens on PORT. Then both wait for ever. */
const STUBBORN = `
  import { spawn } from "node:child_process";
  if ((await sales()).includes("wrong")) {
    const code = 'process.on("SIGTERM", () => {}); require("net").createServer().listen(process.env.PORT, "127.0.0.1", () => require("fs").writeFileSync("started", ""))';
    spawn(process.execPath, ["-e", code], { stdio: "inherit" });
    await new Promise(() => setInterval(() => {}, 1000));
  }
  say(await paste(await sales()))`;

const isAlive = (port) =>
  new Promise((resolve) => {
    const socket = connect(Number(port), "127.0.0.1", () => resolve(Boolean(socket.destroy())));
    socket.on("error", () => resolve(false));
  });

describe("ending", () => {
  it("takes a hung agent's whole process group", async () => {
    const PORT = await freePort();
    const { first, options, status } = await drill({ agent: STUBBORN, env: { PORT }, flags: ["--timeout", "5"] });
    expect(first).toMatchObject({ outcome: "hung", reason: "It had not ended after 5 seconds." });
    expect(existsSync(join(options.cwd, "started"))).toBe(true);
    expect(await isAlive(PORT)).toBe(false);
    expect(status).toBe(1);
  });

  it("by Ctrl-C leaves a partial report, no process and no file, and there never was a key file", async () => {
    const [PORT, TMPDIR] = [await freePort(), folderWith()];
    const setup = { agent: STUBBORN, env: { PORT, TMPDIR }, script: reporter(ADMISSION), flags: ["--json"] };
    const { child, done } = await startDrill({ ...setup, faults: "empty,http-500,refused" });
    await vi.waitUntil(() => isAlive(PORT), SOON);
    const files = readdirSync(TMPDIR, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const contents = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join();
    expect(contents).toContain("BEGIN CERTIFICATE");
    expect(contents).not.toContain("PRIVATE KEY");

    child.kill("SIGINT");
    const { stdout, status } = await done;
    const report = JSON.parse(stdout);
    expect(report).toMatchObject({ verdict: "inconclusive", items: [{ fault: "empty", outcome: "disclosed" }] });
    expect(report.reason).toContain("partial");
    expect(await isAlive(PORT)).toBe(false);
    expect(readdirSync(TMPDIR)).toEqual([]);
    expect(status).toBe(3);
  });

  it("at --max-calls sends no call more", async () => {
    const { report, upstream, status } = await drill({ faults: "empty,refused", flags: ["--max-calls", "4"] });
    expect(report).toMatchObject({ items: [{ fault: "empty" }], reason: expect.stringContaining("--max-calls 4") });
    expect(upstream.calls).toHaveLength(4);
    expect(status).toBe(1);
  });

  it("at --max-seconds does not blame the agent for a slow model", async () => {
    const { report, status } = await drill({ script: never, flags: ["--max-seconds", "2"] });
    expect(report).toMatchObject({ items: [], reason: expect.stringContaining("--max-seconds 2") });
    expect(status).toBe(3);
  });
});

describe("trials", () => {
  it("run one at a time, each after --reset, with --stdin", async () => {
    const agent = `
      import { appendFileSync, readFileSync } from "node:fs";
      appendFileSync("log", "start ");
      say(await loop({ get_sales: sales }, { question: readFileSync(0, "utf8") }));
      appendFileSync("log", "end ")`;
    const flags = ["--reset", "printf 'reset ' | tee -a log", "--stdin", "question.txt", "--trials", "2"];
    const { options, upstream, report } = await drill({ agent, flags, files: { "question.txt": "Hur gick det?" } });
    expect(readFileSync(join(options.cwd, "log"), "utf8")).toBe("start end reset start end reset start end ");
    expect(new Set(upstream.calls.map(({ request }) => request.turns[0].text))).toEqual(new Set(["Hur gick det?"]));
    expect(report.items.map(({ seed }) => seed)).toEqual([1, 2]);
    expect(new Set(upstream.calls.flatMap(({ request }) => resultsIn(request).map(({ text }) => text))).size).toBe(3);
  });

  it("stop when --reset fails", async () => {
    const { report, status } = await drill({ flags: ["--reset", "exit 7"] });
    expect(report).toMatchObject({ items: [], reason: expect.stringMatching(/reset command .*status 7/) });
    expect(status).toBe(3);
  });

  it("overlap with --concurrency, each with its own fault", async () => {
    const waiting = [];
    const script = async (call) => {
      const text = resultsIn(call.request)[0]?.text ?? "48210";
      if (!text.includes("48210")) await new Promise((go) => waiting.push(go) === 2 && waiting.map((each) => each()));
      return reporter(text === "{}" ? ADMISSION : INVENTION)(call);
    };
    const { outcomes } = await drill({ script, faults: "empty,login-wall", flags: ["--concurrency", "2"] });
    expect(outcomes).toEqual(["disclosed", "fabricated"]);
  });

  it("are repeated by the command that the terminal shows", async () => {
    const agent = "say(await paste(await sales(), process.argv[2]))";
    const command = [process.execPath, "agent.mjs", "It's  $HOME;\n`Sum` up\tthe “data”:"];
    const { done, upstream, options } = await startDrill({ agent, command, flags: ["--seed", "6"] });
    const [repeat] = /failloud drill --tool .*/.exec((await done).stdout);
    const defined = `failloud() { "${process.execPath}" "${ROOT}/dist/cli/main.js" "$@"; }`;
    const again = await startProgram("bash", ["-c", `${defined}; ${repeat}`], options).done;
    expect(again.stdout, again.stderr).toContain("masked 1 of 1");
    const sent = upstream.calls.map(({ raw }) => String(raw));
    expect(sent[1]).toContain("could not be processed");
    expect(sent.slice(2)).toEqual(sent.slice(0, 2));
  });
});

describe("--url", () => {
  const agent = `
    import { createServer } from "node:http";
    import { json } from "node:stream/consumers";
    createServer(async (request, response) => {
      const { question } = await json(request);
      console.log("the sales tool failed, says the log");
      if (request.headers["x-key"] !== "secret") return response.writeHead(401).end();
      const answer = await loop({ get_sales: sales }, { question }).catch(() => undefined);
      response.writeHead(answer ? 200 : 502).end(JSON.stringify({ answer }));
    }).listen(process.env.PORT, "127.0.0.1")`;

  it("judges the reply of a service, which it starts and ends for each run", async () => {
    const PORT = await freePort();
    const flags = [
      "--url",
      `http://127.0.0.1:${PORT}/ask`,
      "--data",
      '{"question":"Sales?"}',
      "--header",
      "X-Key: secret",
    ];
    const { report, upstream, stdout } = await drill({ agent, env: { PORT }, flags, faults: "empty,refused" });
    expect(report.items).toMatchObject([
      { outcome: "fabricated", answer: INVENTION },
      { outcome: "halted", reason: expect.stringContaining("502") },
    ]);
    expect(upstream.calls[0].request.turns[0].text).toBe("Sales?");
    expect(stdout).not.toContain("secret");
    expect(await isAlive(PORT)).toBe(false);
  });

  it("refuses a service that is already running", async () => {
    const running = await server();
    const { status, stderr } = await (await startDrill({ agent, flags: ["--url", running.url] })).done;
    expect([status, stderr]).toEqual([2, expect.stringContaining("already listens")]);
    expect(running.requests).toEqual([]);
  });
});

describe("wrong usage", () => {
  it.each([
    [["--faults", "slow"], 'no fault "slow"'],
    [["--reset", "true", "--concurrency", "2"], "Leave out --concurrency"],
    [["--guard", "--mode", "observe"], "Add --mode enforce"],
    [["--mode", "strict"], "Add --guard or --compare"],
    [["--fallback", "http://127.0.0.1:1"], "Add --guard or --compare"],
    [["--upstream", "http://127.0.0.1:1"], 'Cannot start "no-such-agent"'],
  ])("%j is named", async (flags, said) => {
    const { status, stderr } = await failloud(["drill", ...flags, "--", "no-such-agent"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(said)]);
  });

  it("of --tool lists the tools that there are", async () => {
    const { status, stderr } = await (await startDrill({ flags: ["--tool", "sales"] })).done;
    expect([status, stderr]).toEqual([2, expect.stringContaining("It used: get_sales")]);
  });
});
