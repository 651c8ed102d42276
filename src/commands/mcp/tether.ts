import { type ChildProcess, spawn } from "node:child_process";

const GRACE_MS = 5000;
/** Its input ends without a line only when we were killed. */
const WATCHDOG = 'trap "" INT TERM HUP QUIT; read line || kill -9 "$0"';

/**
 * A client ends a server that ignores SIGTERM with SIGKILL, which we cannot pass on. So a shell does it once we are
 * gone, and we do it ourselves after a while, in case that signal reached only a launcher such as npx. Returns a
 * function that starts this countdown.
 */
export function tether(server: ChildProcess): () => void {
  const killSoon = (): void => void setTimeout(() => server.kill("SIGKILL"), GRACE_MS).unref();
  if (server.pid === undefined) return killSoon;
  process.on("SIGTERM", killSoon);
  server.once("exit", () => process.off("SIGTERM", killSoon));
  // On Windows, Node's children end with it.
  if (process.platform === "win32") return killSoon;
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, String(server.pid)], { stdio: ["pipe", "ignore", "ignore"] });
  // An image may have no shell.
  for (const emitter of [watchdog, watchdog.stdin]) emitter.on("error", () => {});
  server.once("exit", () => watchdog.stdin.end("\n"));
  return killSoon;
}
