import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { openLedger } from "../src/ledger/open.ts";
import { failloud, folderWith } from "./support/cli.ts";
import { user } from "./support/conversation.ts";
import { model } from "./support/gateway.ts";
import { receiver, serve } from "./support/serve.ts";
import { ask, CHAT, CHAT_STREAM, open, readAll, rendered, server, splitAfter, written } from "./support/traffic.ts";

it("serves with a token and aliases from the config, and logs only metadata", async () => {
  const [primary, backup] = await Promise.all([model(() => ""), model(() => "Mild.")]);
  const config = `models:\n  small:\n    - ${primary.url}\n    - url: ${backup.url}\n      key: \${BACKUP_KEY}\n`;
  const env = { BACKUP_KEY: "secret-key", FAILLOUD_TOKEN: "secret-token" };
  const gateway = await serve([], { cwd: folderWith({ "failloud.yaml": config }), env });
  expect(gateway.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await ask(gateway, CHAT)).status).toBe(401);
  expect((await ask(gateway, CHAT, {}, { authorization: "Bearer secret-token" })).reply.text).toBe("Mild.");
  expect([primary, backup].map(({ calls }) => calls[0]?.headers.authorization)).toEqual([
    undefined,
    "Bearer secret-key",
  ]);

  gateway.child.kill("SIGINT");
  const { status, stderr } = await gateway.done;
  expect(gateway.logged("call")).toMatchObject([
    {
      level: "warn",
      msg: expect.stringMatching(/fell-back \| small \| .*empty-reply=error/),
      outcome: "fell-back",
      model: "small",
      findings: ["empty-reply=error"],
      attempts: [primary, backup].map(({ url }) => ({ upstream: url, status: 200 })),
    },
  ]);
  expect(stderr).not.toMatch(/secret|Oslo|Mild/);
  expect(status).toBe(0);
});

it("blanks the config's secrets out of bodies, and says that bodies are on", async () => {
  const secrets = ["gate-4Kd81x", "unused-7Hq2Lp", "HOOKSECRET", "header-9Zt3Vb", "beat-5Wn6Rc"];
  const [token, unused, path, header, beat] = secrets;
  const [upstream, hook, uptime] = await Promise.all([model(() => "Mild."), receiver(), server()]);
  const config = {
    upstream: upstream.url,
    serve: { token: unused },
    ledger: { bodies: true },
    alerts: { to: { webhook: `${hook.url}/in/${path}`, headers: { authorization: `Bearer ${header}` } } },
    heartbeat: `${uptime.url}/heartbeat?key=${beat}`,
  };
  const cwd = folderWith({ "failloud.yaml": JSON.stringify(config) });
  const gateway = await serve([], { cwd, env: { FAILLOUD_TOKEN: token } });
  await ask(gateway, CHAT, { turns: [user(`heartbeat ${secrets.join(" ")}`)] }, { authorization: `Bearer ${token}` });
  const { stderr } = await gateway.stop();
  expect(stderr).toContain("prompts and replies are stored");

  const ledger = await openLedger({ url: join(cwd, ".failloud/ledger.db") });
  onTestFinished(ledger.close);
  const call = await ledger.call((await ledger.calls()).calls[0].id);
  expect(call.exchange.request.turns[0].text).toBe(`heartbeat ${secrets.join(" ").replace(/\S/g, "*")}`);
});

it("finishes a stream and a slow client's reply on SIGTERM, takes no new call, then stores and exports both", async () => {
  const isDraining = () => vi.waitUntil(() => gateway.output.stderr.includes("finishing"), 30_000);
  const padding = " ".repeat(20 * 2 ** 20);
  const upstream = await model((call) => async (outgoing) => {
    const { headers, frames } = rendered(call, "Mild and dry.");
    outgoing.start(200, headers);
    if (!call.request.stream) return outgoing.end(Buffer.from(padding + frames.join("")));
    const [first, rest] = splitAfter(frames, "Mild");
    await outgoing.write(first);
    await isDraining();
    outgoing.end(rest);
  });
  const [cwd, collector] = [folderWith(), await receiver()];
  const gateway = await serve(["--upstream", upstream.url], {
    cwd,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url },
  });
  const headers = { connection: "keep-alive" };
  const [stream, large] = await Promise.all(
    [CHAT_STREAM, CHAT].map((way) => open(gateway, { ...written(way), headers })),
  );
  gateway.child.kill("SIGTERM");

  expect((await readAll(stream)).text).toMatch(/dry.*\[DONE]/s);
  await expect(ask(gateway, CHAT)).rejects.toThrow("ECONNREFUSED");
  const { isDropped, text } = await readAll(large);
  expect([isDropped, text.trim()]).toEqual([false, expect.stringContaining("Mild and dry.")]);
  expect((await gateway.done).status).toBe(0);

  expect(collector.taken.flatMap((batch) => batch.resourceSpans[0].scopeSpans[0].spans)).toHaveLength(4);
  const ledger = await openLedger({ url: join(cwd, ".failloud/ledger.db") });
  onTestFinished(ledger.close);
  expect((await ledger.calls()).calls.map(({ outcome }) => outcome)).toEqual(["answered", "answered"]);
});

it("refuses to start with no upstream, on a busy port, or in public without a token", async () => {
  const { url } = await server();
  const { port } = new URL(url);
  const busy = `Cannot listen on 127.0.0.1 port ${port}: .*Choose another with --port`;
  for (const [args, why] of [
    [[], "--upstream"],
    [["--upstream", url, "--port", port], busy],
    [["--upstream", url, "--host", "0.0.0.0"], "FAILLOUD_TOKEN"],
  ] as const) {
    expect(await failloud(["serve", ...args])).toMatchObject({ status: 2, stderr: expect.stringMatching(why) });
  }
});
