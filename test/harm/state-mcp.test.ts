import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { configured, failloud, folderWith, startFailloud } from "../support/cli.ts";

it("runs no code from the folder that its client starts it in", async () => {
  const rule = 'import { writeFileSync } from "node:fs"; writeFileSync("ran", "");';
  const cwd = configured({ customRules: ["rule.mjs"], rules: { "own-rule": "off" } }, { "rule.mjs": rule });
  const { status, stdout } = await failloud(["mcp", "--", "node", "-p", "'{}'"], { cwd });
  expect([existsSync(join(cwd, "ran")), status, stdout]).toEqual([false, 0, "{}\n"]);
});

const STUBBORN = `process.on("SIGTERM", () => console.error("ignored"));
  setTimeout(() => {}, 20_000);
  console.log(process.pid);`;

/** `hasEnded` turns true when neither failloud nor the server holds our standard error open. */
async function stubbornServer(env = {}) {
  const { child, output, done } = startFailloud(["mcp", "--", "env", "NODE_OPTIONS=", "node", "-e", STUBBORN], { env });
  let hasEnded = false;
  void done.then(() => (hasEnded = true));
  await once(child.stdout, "data");
  onTestFinished(() => void (hasEnded || process.kill(Number(output.stdout), "SIGKILL")));
  child.stdin.end();
  child.kill("SIGTERM");
  return { child, output, hasEnded: () => hasEnded };
}

it("takes a server that ignores SIGTERM with it, when the client goes on to SIGKILL", async () => {
  const { child, output, hasEnded } = await stubbornServer();
  await expect.poll(() => output.stderr).toContain("ignored");
  child.kill("SIGKILL");
  await expect.poll(hasEnded, { timeout: 3000 }).toBe(true);
});

it("ends that server itself, when the client's SIGKILL reaches only npx", async () => {
  const quick = "const real = setTimeout; globalThis.setTimeout = (work, ms) => real(work, ms / 50);";
  const { hasEnded } = await stubbornServer({
    NODE_OPTIONS: `--require=${join(folderWith({ "quick.cjs": quick }), "quick.cjs")}`,
  });
  await expect.poll(hasEnded, { timeout: 3000 }).toBe(true);
});
