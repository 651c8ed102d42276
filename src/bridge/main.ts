// The Python package's child process, which runs the library for it. Each line in either direction is one message.

import { createInterface } from "node:readline";
import { messageOf, UsageError } from "../core/index.ts";
import { Call, type Message } from "./call.ts";
import { runChecked } from "./checked.ts";

const LAST_WRITES_MS = 5000;

const OPERATIONS = {
  checked: async () => runChecked,
  inspect: async () => (await import("./answers.ts")).runInspect,
  guardOutput: async () => (await import("./answers.ts")).runGuardOutput,
  once: async () => (await import("./once.ts")).runOnce,
};

const calls = new Map<number, Call>();
const send = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`);

async function start(id: number, operation: keyof typeof OPERATIONS, given: unknown): Promise<void> {
  const call = new Call(id, (message) => send({ id, ...message }));
  calls.set(id, call);
  try {
    const run = await OPERATIONS[operation]();
    await call.finish({ done: await run(call, given as never) });
  } catch (error) {
    await call.finish({ error: messageOf(error), isUsage: error instanceof UsageError, cause: call.held.get(error) });
  } finally {
    calls.delete(id);
  }
}

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const message: Message & { id?: number; start?: keyof typeof OPERATIONS; given?: unknown } = JSON.parse(line);
    // An empty message asks whether this process still answers.
    if (message.id === undefined) send({});
    else if (message.start) void start(message.id, message.start, message.given);
    else calls.get(message.id)?.hear(message);
  })
  .on("close", () => {
    for (const call of calls.values()) call.hear({ cancel: "busy" });
    setTimeout(() => process.exit(), LAST_WRITES_MS).unref();
  });

// A service manager signals every process at once, and the parent may still have calls to finish.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
// The parent has gone, and the end of the input follows.
process.stdout.on("error", () => {});
