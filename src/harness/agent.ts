import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Readable } from "node:stream";
import { within } from "../core/index.ts";
import { exitStatusOf, start } from "./child.ts";
import { type Answer, askService, type Service, waitUntilFree, waitUntilListening } from "./service.ts";

/** A command, a service that a command starts, or a service that is already running. */
export interface Agent {
  command?: string[];
  stdin?: Buffer;
  /** The request that asks a service. Its reply is then the agent's output. */
  service?: Service;
}

/** What one run of an agent gave its user. */
export interface Delivery extends Answer {
  stderr: string;
}

const MOST_OUTPUT_BYTES = 8 * 2 ** 20;
const PIPE_GRACE_MS = 200;

const running = new Set<ChildProcessWithoutNullStreams>();
process.on("exit", () => running.forEach(endGroup));

/**
 * Runs an agent once. No process of its group outlives the call, however that ends. `ask` takes the place of the
 * service's one request.
 */
export async function runOnce(
  { command = [], stdin, service }: Agent,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  ask = askService,
): Promise<Delivery> {
  if (service && command.length === 0) return { ...(await ask(service, signal)), stderr: "" };
  if (service) await waitUntilFree(service.url);
  const child = start<ChildProcessWithoutNullStreams>(command, { env, detached: process.platform !== "win32" });
  const exited = exitStatusOf(child);
  // A child that could not be started may have no streams.
  if (child.pid === undefined) await exited;
  const stop = (): void => endGroup(child);
  running.add(child);
  signal.addEventListener("abort", stop);
  try {
    if (signal.aborted) stop();
    // An agent need not read its input.
    child.stdin.on("error", () => {}).end(stdin);
    const [stdout, stderr] = [keepEnd(child.stdout), keepEnd(child.stderr)];
    const closed = new Promise((resolve) => child.once("close", resolve));

    const isUp = service && (await waitUntilListening(service.url, exited));
    const reply = isUp ? await ask(service, signal).finally(stop) : undefined;
    const status = await exited;
    stop();
    // A process that left the group may hold the pipes open.
    await within(PIPE_GRACE_MS, closed);
    const answer = service
      ? (reply ?? { output: "", failure: `exit status ${status} before it listened on ${service.url.host}` })
      : { output: stdout(), failure: status === 0 ? undefined : `exit status ${status}` };
    return { ...answer, stderr: stderr() };
  } finally {
    running.delete(child);
    signal.removeEventListener("abort", stop);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

function endGroup({ pid }: ChildProcessWithoutNullStreams): void {
  try {
    if (pid) process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL");
  } catch {
    // Nothing was left.
  }
}

/** The answer comes last, so of a flood of output the end is kept. */
function keepEnd(stream: Readable): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size > MOST_OUTPUT_BYTES) size -= chunks.shift()?.length ?? size;
  });
  return () => Buffer.concat(chunks).toString();
}
