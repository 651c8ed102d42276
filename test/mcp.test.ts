import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { MCP_PATH, mcpResponder } from "../src/commands/mcp/http.ts";
import { createSender } from "../src/http/client.ts";
import { startGateway } from "../src/http/server.ts";
import { ledgerAt } from "./ledger/support.ts";
import { failloud, folderWith, ROOT, startFailloud } from "./support/cli.ts";
import { createServer } from "./support/mcp-server.mjs";
import { ERROR_PAGE, json, type Page, page, redirect, webSite } from "./support/web-site.ts";

const CURRENT = "2026-07-28";
const SERVER = [process.execPath, join(ROOT, "test/support/mcp-server.mjs")];
const PATIENTLY = { timeout: 50_000 };
const CALL = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "get_weather" } });
const QUIET = { jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text: ERROR_PAGE }] } };

async function connect(transport, revision) {
  const options =
    revision === CURRENT
      ? { versionNegotiation: { mode: { pin: revision } } }
      : { supportedProtocolVersions: [revision] };
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  onTestFinished(() => client.close());
  await client.connect(transport);
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  return client;
}

async function expectGuarded(client) {
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual(["get_radar", "get_tides", "get_weather"]);
  const [good, quiet, structured, loud] = await Promise.all([
    client.callTool({ name: "get_weather", arguments: { says: "Sunny in Köln" } }),
    client.callTool({ name: "get_weather", arguments: { says: ERROR_PAGE } }),
    client.callTool({ name: "get_radar" }),
    client.callTool({ name: "get_tides" }),
  ]);
  const label = (kind) => ({ text: expect.stringContaining(`[failloud] This tool call failed (${kind})`) });
  expect([good.isError, good.content]).toMatchObject([undefined, [{ text: "Sunny in Köln" }]]);
  expect(quiet).toMatchObject({ isError: true, content: [label("error-page"), { text: ERROR_PAGE }] });
  expect([structured.isError, structured.content[0]]).toMatchObject([true, label("timeout")]);
  expect(loud).toMatchObject({ isError: true, content: [{ text: "the tide service is down" }] });
}

describe("a command", () => {
  const node = (script) => ["mcp", "--", process.execPath, "-e", script];
  const answering = (reply) =>
    node(`process.stdin.once("data", () => console.log(${JSON.stringify(JSON.stringify(reply))}))`);

  it.each([CURRENT, "2025-11-25", "2024-11-05"])("is guarded for the official client, on %s", async (revision) => {
    const args = [join(ROOT, "dist/cli/main.js"), "mcp", "--", ...SERVER];
    const cwd = folderWith();
    const transport = new StdioClientTransport({
      command: process.execPath,
      args,
      cwd,
      stderr: "ignore",
    });
    const client = await connect(transport, revision);
    await expectGuarded(client);
    // Before the client closes, since it kills what has not ended four seconds later.
    const ledger = await ledgerAt(join(cwd, ".failloud/ledger.db"));
    const tools = async () => {
      const { listed } = await ledger.tools({ since: 0, now: Date.now(), limit: 10 });
      return listed.map(({ caller, tool, broken, results }) => `${caller} ${tool} ${broken}/${results}`).sort();
    };
    await expect.poll(tools, PATIENTLY).toEqual(["test get_radar 1/1", "test get_tides 1/1", "test get_weather 1/2"]);
  });

  it("records in a ledger outside the working folder only when its config is named", async () => {
    const url = join(folderWith(), "ledger.db");
    const cwd = folderWith({ "failloud.yaml": `ledger: ${url}` });
    const [, ...server] = answering(QUIET);
    const unnamed = await failloud(["mcp", ...server], { cwd, input: `${CALL}\n` });
    expect([unnamed.stdout, unnamed.stderr]).toEqual([
      expect.stringContaining("isError"),
      expect.stringContaining("-c."),
    ]);
    expect(existsSync(url)).toBe(false);
    await failloud(["mcp", "-c", "failloud.yaml", "--caller", "desk", ...server], { cwd, input: `${CALL}\n` });
    const { calls } = await (await ledgerAt(url)).calls({ rule: "tool-failure", tool: "get_weather", caller: "desk" });
    expect(calls).toMatchObject([{ api: "mcp", labelled: 1, results: [{ outcome: "broken", kind: "error-page" }] }]);
    expect(JSON.stringify(calls)).not.toContain("7731");
  });

  it("gets and gives the same bytes, to the last, and its exit status passes through", async () => {
    const input = `${CALL}\r\n\n{ "id" : 9007199254740993, "é": "${"x".repeat(3_000_000)}" }\nno line end`;
    const echo = node('process.stdin.pipe(process.stdout); console.error("log"); process.exitCode = 7');
    const { status, stdout, stderr } = await failloud(echo, { input });
    expect([status, stdout === input, stderr]).toEqual([7, true, "log\n"]);
  });

  it("reports on standard error, quoting nothing", async () => {
    const { stdout, stderr } = await failloud(answering(QUIET), { input: `${CALL}\n` });
    expect(JSON.parse(stdout).result.isError).toBe(true);
    expect(stderr).toMatch(/^failloud: The result of get_weather is a failure \(error-page\).*\n$/);
    expect(stderr).not.toContain("7731");
  });

  it("takes contracts and the mode from the config", async () => {
    const reply = { id: 1, result: { content: [{ type: "text", text: "Sunny" }] } };
    const cwd = folderWith({ "failloud.yaml": "mode: observe\ntools:\n  get_weather: { mustMatch: degrees }" });
    const { stdout, stderr } = await failloud(answering(reply), { cwd, input: `${CALL}\n` });
    expect(stdout).toBe(`${JSON.stringify(reply)}\n`);
    expect(stderr).toContain("(contract)");
  });

  it("ends us when it ends, though the client stays", async () => {
    expect((await startFailloud(node("process.exit(3)")).done).status).toBe(3);
  });

  it.each([
    ['process.on("SIGTERM", () => process.exit(9));', 9],
    ["", 143],
  ])("hears our signals (%#)", async (handler, status) => {
    const { child, output, done } = startFailloud(node(`${handler} process.stdin.resume(); console.log("{}")`));
    await vi.waitFor(() => expect(output.stdout, output.stderr).toBe("{}\n"), PATIENTLY);
    child.kill("SIGTERM");
    expect((await done).status).toBe(status);
  });

  it("stores its last call when SIGTERM comes after the server has ended", async () => {
    // What the server leaves behind holds its output open, and ends when nobody reads that any more.
    const server = `process.stdin.once("data", () => {
      console.log(${JSON.stringify(JSON.stringify(QUIET))});
      console.error("pid", String(process.pid));
      child_process.spawn(process.execPath, ["-e", "setInterval(() => process.stdout.write(' '), 50)"], { stdio: [null, 1, null] }).unref();
      process.exit();
    })`;
    const cwd = folderWith();
    const { child, output, done } = startFailloud(node(server), { cwd, input: `${CALL}\n` });
    const pid = await vi.waitUntil(() => output.stdout && Number(/pid (\d+)\n/.exec(output.stderr)?.[1]), PATIENTLY);
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), PATIENTLY);
    child.kill("SIGTERM");
    expect((await done).status).toBe(0);
    expect((await (await ledgerAt(join(cwd, ".failloud/ledger.db"))).calls({})).calls).toHaveLength(1);
  });

  it.each([
    [["--", "no-such-server"], "was not found"],
    [["--port", "1", "--", "node"], "--port is for a URL"],
    [["--", "./no.such/server"], "was not found"],
    [["--", ""], "was not found"],
    [["127.0.0.1:39711/mcp"], "Add http://"],
    [["localhost/mcp", "--port", "0"], "Add http://"],
    [["tools.example.test/mcp"], "Add http://"],
    [["ftp://127.0.0.1"], "http://"],
    [["http://127.0.0.1", "more"], 'takes no "more"'],
  ])("explains the mistake in %j", async (args, message) => {
    expect(await failloud(["mcp", ...args])).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });
});

describe("a URL", () => {
  /** Serves a handler of the web's standard kind. */
  const serving =
    (handle): Page =>
    async (response, request) => {
      const body = request.method === "POST" ? await buffer(request) : undefined;
      const { method, headers } = request;
      const answer = await handle(new Request(`http://127.0.0.1${request.url}`, { method, headers, body }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
      Readable.from(answer.body ?? []).pipe(response);
    };

  /** The relay alone, in this process. */
  async function guarded(served) {
    const [site, sender] = [await webSite({ "/v1/secret": served }), createSender()];
    const records = [];
    const guard = { mode: "enforce", tell: () => {}, record: (record) => records.push(record) } as const;
    const relay = await startGateway(mcpResponder(new URL(`${site.url}/v1/secret?key=k`), sender.send, guard));
    onTestFinished(() => relay.close(0).then(sender.close));
    const url = relay.url + MCP_PATH;
    return { site, url, records, post: (headers = {}) => fetch(url, { method: "POST", body: CALL, headers }) };
  }

  it.each([CURRENT, "2025-03-26"])("is guarded for the official client, on %s", async (revision) => {
    const site = await webSite({ "/v1/secret": serving(createMcpHandler(createServer).fetch) });
    const { child, output, done } = startFailloud(["mcp", `${site.url}/v1/secret?key=k`, "--port", "0"]);
    await vi.waitFor(() => expect(output.stderr).toContain("listening"), PATIENTLY);
    const [url] = /http:\S+/.exec(output.stderr);
    const requestInit = { headers: { authorization: "Bearer t" } };
    await expectGuarded(await connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }), revision));
    expect(site.requests.at(-1)).toMatchObject({
      url: "/v1/secret?key=k",
      headers: { authorization: "Bearer t", "mcp-protocol-version": revision },
    });
    child.kill("SIGTERM");
    expect(await done).toEqual({ status: 0, stdout: "", stderr: expect.not.stringContaining("secret") });
  });

  it("carries a session, and the server's own stream", async () => {
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    const server = createServer();
    await server.connect(transport);
    const { url, records } = await guarded(serving((request) => transport.handleRequest(request)));
    const client = await connect(new StreamableHTTPClientTransport(new URL(url)), "2025-11-25");
    await expectGuarded(client);
    expect(records).toMatchObject(Array(4).fill({ caller: "test" }));
    const changed = vi.fn();
    client.setNotificationHandler("notifications/tools/list_changed", changed);
    await vi.waitFor(() => {
      server.sendToolListChanged();
      expect(changed).toHaveBeenCalled();
    }, PATIENTLY);
  });

  it("flags an answer that is resumed on a later request, in that session only", async () => {
    const { url, post } = await guarded((response, { method }) => {
      const events = method === "POST" ? "id: 1\ndata:\n\n" : `id: 2\ndata: ${JSON.stringify(QUIET)}\n\n`;
      response.writeHead(200, { "content-type": "text/event-stream" }).end(events);
    });
    const resume = async (id) => (await fetch(url, { headers: { "mcp-session-id": id } })).text();
    expect(await (await post({ "mcp-session-id": "a" })).text()).toBe("id: 1\ndata:\n\n");
    expect(await resume("b")).not.toContain("isError");
    expect(await resume("a")).toContain('"isError":true');
  });

  it("records a server that is down against the tool, under the caller's header", async () => {
    const { post, records } = await guarded(json({}, 503));
    expect((await post({ "x-failloud-caller": "desk" })).status).toBe(503);
    expect(records).toMatchObject([{ caller: "desk", results: [{ tool: "get_weather", outcome: "broken" }] }]);
  });

  it("relays HTTP faithfully, and says so when it cannot", async () => {
    let served: Page;
    const { url, post, site } = await guarded((response, request) => served(response, request));
    served = page(gzipSync(JSON.stringify(QUIET)), 200, { "content-encoding": "gzip" });
    expect((await (await post()).json()).result.isError).toBe(true);

    served = json({ error: "who?" }, 401, { "www-authenticate": "Bearer" });
    const refused = await post();
    expect([refused.status, refused.headers.get("www-authenticate"), await refused.text()]).toEqual([
      401,
      "Bearer",
      '{"error":"who?"}',
    ]);

    const hungUp = vi.fn();
    served = (response) =>
      response.on("close", hungUp).writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    await (await post()).body.cancel();
    await vi.waitFor(() => expect(hungUp).toHaveBeenCalled(), PATIENTLY);

    served = (response) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n", () => response.destroy());
    await expect(post().then((response) => response.text())).rejects.toThrow();

    served = redirect(`${site.url}/v1/secret/`, 307);
    expect(await (await post()).text()).toContain("Give failloud the final URL");
    served = (response) => response.destroy();
    expect((await post()).status).toBe(502);
    const bomb = Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(2 ** 20))));
    const packed = { "content-encoding": "gzip" };
    served = page(bomb, 200, packed);
    expect(await (await post()).text()).toContain("too-large: A message of the MCP server");
    expect((await fetch(url, { method: "POST", body: bomb, headers: packed })).status).toBe(413);
    expect((await post(packed)).status).toBe(400);
    expect((await post({ origin: "https://site.test" })).status).toBe(403);
    expect((await fetch(`${url}/other`)).status).toBe(404);
  });
});
