import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { endianness } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { define } from "../src/cli/blast.ts";
import { listenersInNetstat, listenersInProc } from "../src/commands/blast/binding.ts";
import { blast } from "../src/commands/blast/blast.ts";
import { blastView } from "../src/commands/blast/view.ts";
import { HOUR } from "../src/ledger/tables.ts";
import { renderReport } from "../src/report/render.ts";
import { attemptOf, callOf, ledgerAt, store } from "./ledger/support.ts";
import { failloud, folderWith } from "./support/cli.ts";
import { freePort } from "./support/free-port.ts";
import { runCommand } from "./support/in-process.ts";

const DROPPED = { rule: "tools-dropped", severity: "error", message: "Seen." } as const;

async function listener() {
  const server = createServer((socket) => {
    state.connections++;
    socket.destroy();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const state = { connections: 0, port, url: `http://localhost:${port}` };
  return state;
}

function inProcess(url: string, folder: string, options = {}) {
  return blast(new URL(url), [folder], { ledger: { url: join(folder, "ledger.db") }, ...options });
}

describe("the binding", () => {
  it("is loopback, closed or remote", async () => {
    const bindingOf = async (url: string) => (await inProcess(url, folderWith())).binding;
    expect(await bindingOf((await listener()).url)).toEqual({ reach: "loopback", addresses: ["127.0.0.1"] });
    expect(await bindingOf(`http://127.0.0.1:${await freePort()}`)).toEqual({ reach: "closed", addresses: [] });
    expect(await bindingOf("http://proxy.invalid:4000")).toEqual({ reach: "remote", addresses: [] });
  });

  it("is read from the tables of Linux", () => {
    const row = (hex: string, port = "0FA0", state = "0A") => {
      const bytes = Buffer.from(hex, "hex");
      return `  0: ${(endianness() === "LE" ? bytes.swap32() : bytes).toString("hex")}:${port} 00000000:0000 ${state} 0`;
    };
    const table = [
      "  sl  local_address rem_address   st",
      ...["00000000", "c0000207", "0".repeat(32), "1".padStart(32, "0"), "ffff7f000001".padStart(32, "0")].map((hex) =>
        row(hex),
      ),
      row("7f000002", "9C41"),
      row("7f000003", "0FA0", "01"),
    ];
    expect(listenersInProc(table.join("\n"), 4000)).toEqual(["0.0.0.0", "192.0.2.7", "::", "::1", "127.0.0.1"]);
  });

  it("is read from netstat on macOS and Windows", () => {
    const output = [
      "tcp4       0      0  127.0.0.1.4000         *.*                    LISTEN",
      "tcp46      0      0  *.4000                 *.*                    LISTEN",
      "tcp4       0      0  192.0.2.7.4000         192.0.2.8.50000        ESTABLISHED",
      "  TCP    [::1]:4000             [::]:0                 ABHÖREN",
      "  TCP    0.0.0.0:40001          0.0.0.0:0              LISTENING",
      "  UDP    192.0.2.9:4000         *:*",
    ];
    expect(listenersInNetstat(`${output.join("\r\n")}\r\n`, 4000)).toEqual(["127.0.0.1", "0.0.0.0", "::1"]);
  });
});

describe("the ledger", () => {
  it("counts the calls of the window to this address, or all of them for the gateway itself", async () => {
    const folder = folderWith();
    const { port, url } = await listener();
    const upstream = `http://127.0.0.1:${port}/v1`;
    const hit = [attemptOf({ upstream, findings: [DROPPED] })];
    await store(await ledgerAt(join(folder, "ledger.db")), [
      callOf({ time: HOUR, caller: "old", toolsSent: 1, attempts: hit }),
      callOf({ time: 3 * HOUR, caller: "digest", attempts: [attemptOf({ upstream })] }),
      callOf({ time: 4 * HOUR, caller: "agent", toolsSent: 1, attempts: hit }),
      callOf({ time: 5 * HOUR, caller: "other", attempts: [attemptOf({ upstream: `http://gpu:${port}` })] }),
    ]);
    const report = await inProcess(url, folder, { since: 2 * HOUR });
    expect(report.items).toMatchObject([
      { id: "agent", verdict: "fail", withTools: 1, withErrors: 1 },
      { id: "digest", verdict: "pass", withTools: 0 },
    ]);
    expect(report.ledger).toMatchObject({ elsewhere: 1, findings: [{ calls: 1, first: "1970-01-01T04:00:00.000Z" }] });
    expect((await inProcess(url, folder)).ledger.findings).toMatchObject([
      { calls: 2, first: "1970-01-01T01:00:00.000Z", last: "1970-01-01T04:00:00.000Z" },
    ]);
    const gateway = await listener();
    expect((await inProcess(gateway.url, folder, { gatewayPort: gateway.port })).items).toHaveLength(4);
  });

  it.each([[{}], [{ "ledger.db": "This is no database, and never was one." }]])(
    "is listed as unread when it is named and is missing or damaged",
    async (files) => {
      const report = await inProcess(
        "http://proxy.invalid",
        folderWith({ ...files, "a.py": '"http://proxy.invalid"' }),
      );
      expect(report).toMatchObject({
        verdict: "inconclusive",
        items: [{ kind: "code" }, { id: "the ledger", kind: "unread" }],
      });
    },
  );
});

it("no secret is shown", async () => {
  const secrets = ["hunter2", "querykey", "neighbour", "pathkey", "A1B2C3D4E5", "given"];
  const folder = folderWith({
    ".env":
      "TOKEN=neighbour LLM_URL=http://me:hunter2@proxy.invalid/pathkey?key=querykey\nA1B2C3D4E5=http://proxy.invalid",
    "a.py": 'requests.post(os.environ["LLM_URL"], auth="neighbour")',
    "b.py": 'requests.post(os.environ["A1B2C3D4E5"])',
  });
  const report = await inProcess("http://me:given@proxy.invalid/given?key=given", folder);
  const shown = JSON.stringify(report) + renderReport(report, blastView);
  expect(shown).toMatch(/a\.py.*b\.py/s);
  expect(shown).toContain(".env:1 LLM_URL");
  expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
});

describe("the command", () => {
  it("dials nothing and makes no ledger", async () => {
    const proxy = await listener();
    const cwd = folderWith({ "a.py": `requests.post("${proxy.url}")` });
    const { status, stdout } = await failloud(["blast", `127.0.0.1:${proxy.port}`, "--since", "7d"], { cwd });
    expect(stdout).toContain("No tools seen\n  a.py:1");
    expect([status, proxy.connections, readdirSync(cwd)]).toEqual([0, 0, ["a.py"]]);
  });

  it.each([
    [["http://proxy.invalid"], 3, "Nothing here points at it"],
    [["./src"], 2, "Name the server first"],
    [["http://proxy.invalid", "--since", "yesterday"], 2, "such as 90m"],
  ])("with %j exits %d", async (args, expected, words) => {
    const { status, stdout, stderr } = await runCommand(define, ["blast", ...args]);
    expect([status, stdout + stderr]).toEqual([expected, expect.stringContaining(words)]);
  });
});
