import type { Command } from "commander";
import { DEFAULT_CEILINGS } from "../harness/index.ts";
import { integer } from "./options.ts";
import { addFormatOptions } from "./output.ts";

// What the commands that run trials have in common.

export interface TrialFlags {
  maxCalls: number;
  maxSeconds: number;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function addTrialOptions(command: Command): Command {
  return addFormatOptions(command)
    .option("--max-calls <n>", "stop after this many model calls", integer(1), DEFAULT_CEILINGS.maxCalls)
    .option("--max-seconds <n>", "stop after this long", integer(1, 86_400), DEFAULT_CEILINGS.maxSeconds);
}

/** Ctrl-C aborts the signal instead of ending the process, so that `work` can report what was done. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort("It was interrupted.");
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  try {
    return await work(interrupted.signal);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}
