import type { ChildProcessByStdio } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { UsageError } from "../../core/index.ts";
import { attend, start } from "../../harness/index.ts";
import { changeMessages, tooLarge } from "./frames.ts";
import { type McpGuard, McpSession } from "./session.ts";
import { tether } from "./tether.ts";

/** The other side has left, which each side learns from its own pipe as it would without us. */
const CLOSED = ["EPIPE", "ECONNRESET", "EOF", "ERR_STREAM_PREMATURE_CLOSE", "ERR_STREAM_DESTROYED"];

/** Stands between our own standard streams and a server's. Returns its exit status as a shell would give it. */
export async function relayStdio(command: string[], guard: McpGuard): Promise<number> {
  const child = start<ChildProcessByStdio<Writable, Readable, null>>(command, { stdio: ["pipe", "pipe", "inherit"] });
  const exited = attend(child).finally(() => process.stdin.destroy());
  const killSoon = tether(child);
  // Clients send SIGTERM soon after they close our input. It ends the relay, but must not lose the last calls' records.
  child.once("exit", () => process.once("SIGTERM", () => child.stdout.destroy()));
  const failed = (sender: "client" | "server", error: NodeJS.ErrnoException): void => {
    if (CLOSED.includes(error.code ?? "")) return;
    // A message is lost, and the client would wait for its answer for good.
    process.stdin.destroy();
    child.kill();
    killSoon();
    throw error instanceof UsageError ? new UsageError(tooLarge(sender)) : error;
  };

  const session = new McpSession(guard);
  const noteCall = (line: Buffer): Buffer => {
    session.fromClient(line);
    return line;
  };
  const requests = changeMessages(process.stdin, "lines", noteCall);
  const replies = changeMessages(child.stdout, "lines", (line) => session.fromServer(line));
  const [status] = await Promise.all([
    exited,
    pipeline(requests, child.stdin).catch((error) => failed("client", error)),
    // If it were to end our standard output, it would also raise its errors there.
    pipeline(replies, process.stdout, { end: false }).catch((error) => failed("server", error)),
  ]);
  if (!process.stdin.readableEnded && status !== 0 && !child.killed)
    session.fail(`the server exited with status ${status}`);
  return status;
}
