import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { cannotStart, exitStatus, start } from "./child.ts";
import { askService, isListening, type Service, waitUntilFree } from "./service.ts";

/** An agent, as it is run again and again. */
export interface Agent {
  command: string[];
  stdin?: Buffer;
  /** Set when the command starts a service, whose HTTP reply is then what it delivers. */
  service?: Service;
}

/** What one run of an agent handed over. */
export interface Delivery {
  /** Standard output, or the body of the service's reply. */
  output: string;
  stderr: string;
  /** How it failed loudly, such as "exit status 1". Absent when it reported success. */
  failure?: string;
}

export type Answer = Pick<Delivery, "output" | "failure">;
/** Puts the question to a service that is up. */
type Ask = (service: Service, signal: AbortSignal) => Promise<Answer>;

const MOST_OUTPUT_BYTES = 8 * 2 ** 20;
const PIPE_GRACE_MS = 200;

const running = new Set<ChildProcessWithoutNullStreams>();
process.on("exit", () => running.forEach(endGroup));

/** Runs an agent once. No process of its group outlives the call, however that ends. */
export async function runOnce(
  agent: Agent,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  ask: Ask = askService,
): Promise<Delivery> {
  const {
    command: [program = "", ...args],
    service,
  } = agent;
  if (service) await waitUntilFree(service.url);
  const child = start([program, ...args], (...line) => spawn(...line, { env, detached: process.platform !== "win32" }));
  const stop = (): void => endGroup(child);
  running.add(child);
  signal.addEventListener("abort", stop);
  try {
    await once(child, "spawn").catch((error: unknown) => Promise.reject(cannotStart(program, error)));
    if (signal.aborted) stop();
    // An agent need not read its input.
    child.stdin.on("error", () => {}).end(agent.stdin);
    const [stdout, stderr] = [keepEnd(child.stdout), keepEnd(child.stderr)];
    const closed = once(child, "close");
    const exited = once(child, "exit").then(([code, by]) => exitStatus(code, by));

    const reply = service && (await askWhenUp(service, exited, () => ask(service, signal)).finally(stop));
    const status = await exited;
    stop();
    // A process that left the group may hold the pipes open.
    await Promise.race([closed, sleep(PIPE_GRACE_MS, undefined, { ref: false })]);
    const delivered = reply ?? { output: stdout(), failure: status === 0 ? undefined : `exit status ${status}` };
    return { ...delivered, stderr: stderr() };
  } finally {
    running.delete(child);
    signal.removeEventListener("abort", stop);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

async function askWhenUp(service: Service, exited: Promise<number>, ask: () => Promise<Answer>): Promise<Answer> {
  let status: number | undefined;
  void exited.then((code) => {
    status = code;
  });
  while (!(await isListening(service.url))) {
    if (status !== undefined)
      return { output: "", failure: `exit status ${status} before it listened on ${service.url.host}` };
    await sleep(20);
  }
  return ask();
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
