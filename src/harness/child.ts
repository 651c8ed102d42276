import type { ChildProcess, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { UsageError } from "../core/index.ts";

const FORWARDED: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"];

/** Runs a command on our own standard streams, and returns its exit status as a shell would give it. */
export async function runChild(command: string[], env: NodeJS.ProcessEnv): Promise<number> {
  return attend(start(command, { env, stdio: "inherit" }));
}

/** The caller states in `Child` which streams its `stdio` gives. */
export function start<Child extends ChildProcess>([program = "", ...args]: string[], options: SpawnOptions): Child {
  try {
    return spawn(program, args, options) as Child;
  } catch (error) {
    // Some bad commands throw here, and the others raise an `error` event, which `exitStatusOf` handles.
    throw cannotStart(program, error);
  }
}

/** Passes our signals on to a child until it exits, and returns its exit status. */
export async function attend(child: ChildProcess): Promise<number> {
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends these to the whole group, and to many programs a second Ctrl-C means "skip the clean-up".
    const cameFromTerminal = isatty(0) && (signal === "SIGINT" || signal === "SIGQUIT");
    if (!cameFromTerminal) child.kill(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  return exitStatusOf(child).finally(() => {
    for (const signal of FORWARDED) process.off(signal, forward);
  });
}

/** The status as a shell would give it. It rejects with a `UsageError` if the child could not be started. */
export async function exitStatusOf(child: ChildProcess): Promise<number> {
  const [code, signal] = await once(child, "exit").catch((error: unknown) => {
    throw cannotStart(child.spawnfile, error);
  });
  return code ?? 128 + (constants.signals[signal as NodeJS.Signals] ?? 0);
}

function cannotStart(program: string, error: unknown): UsageError {
  const { code } = error as NodeJS.ErrnoException;
  const mistake = /^\w+=/.test(program)
    ? "Set the variable before `failloud`"
    : /\s/.test(program) && "Write the command without quotes around it";
  const hint = mistake || "Check its name and your PATH";
  const isMissing = program === "" || code === "ENOENT" || code === "ENOTDIR";
  const why = isMissing ? `it was not found. ${hint}` : `${code}. Check that it is executable`;
  // What follows an = may be a key.
  return new UsageError(`Cannot start "${program.replace(/=.*/s, "=…")}": ${why}.`);
}
