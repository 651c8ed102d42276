import { expect, it, vi } from "vitest";
import { failloud, folderWith, startFailloud } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { ask, CHAT, CHAT_STREAM, open, readAll, rendered, splitAfter, written } from "./support/traffic.ts";

async function serve(args: string[], options?: Parameters<typeof startFailloud>[1]) {
  const program = startFailloud(["serve", "--port", "0", ...args], options);
  const url = await vi.waitUntil(() => /listening on (\S+)/.exec(program.output.stderr)?.[1], 30_000);
  return { ...program, url };
}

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
  expect(stderr).toMatch(/fell-back \| small \| .*empty-reply=error/);
  expect(stderr).not.toMatch(/secret|Oslo|Mild/);
  expect(status).toBe(0);
});

it("finishes a running stream and a slow client's reply on SIGTERM, and takes no new call", async () => {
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
  const gateway = await serve(["--upstream", upstream.url]);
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
});

it("refuses to start with no upstream, on a busy port, or in public without a token", async () => {
  const { url } = await model(() => "Mild.");
  for (const [args, why] of [
    [[], "--upstream"],
    [["--upstream", url, "--port", new URL(url).port], "Choose another with --port"],
    [["--upstream", url, "--host", "0.0.0.0"], "FAILLOUD_TOKEN"],
  ] as const) {
    expect(await failloud(["serve", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
  }
});
