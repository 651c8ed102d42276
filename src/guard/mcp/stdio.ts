import { spawn } from "node:child_process";
import { pipeline } from "node:stream/promises";
import { attend } from "../run/child.ts";
import { changeMessages } from "./frames.ts";
import { type McpGuard, McpSession } from "./session.ts";

/** The other side has left, which each side learns from its own pipe as it would without us. */
const CLOSED = ["EPIPE", "ECONNRESET", "EOF", "ERR_STREAM_PREMATURE_CLOSE", "ERR_STREAM_DESTROYED"];

/** Stands between our own standard streams and a server's. Returns its exit status as a shell would give it. */
export async function relayStdio([program = "", ...args]: string[], guard: McpGuard): Promise<number> {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const exited = attend(child).finally(() => process.stdin.destroy());

  const session = new McpSession(guard);
  const noteCall = (line: Buffer): Buffer => {
    session.fromClient(line);
    return line;
  };
  const requests = changeMessages(process.stdin, "lines", noteCall);
  const replies = changeMessages(child.stdout, "lines", (line) => session.fromServer(line));
  const [status] = await Promise.all([
    exited,
    pipeline(requests, child.stdin).catch(unlessClosed),
    pipeline(replies, process.stdout).catch(unlessClosed),
  ]);
  return status;
}

function unlessClosed(error: NodeJS.ErrnoException): void {
  if (!CLOSED.includes(error.code ?? "")) throw error;
}
