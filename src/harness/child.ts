import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { UsageError } from "../core/index.ts";

const FORWARDED: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"];

/** Runs a command on our own standard streams, and returns its exit status as a shell would give it. */
export async function runChild(command: string[], env: NodeJS.ProcessEnv): Promise<number> {
  return attend(start(command, (program, args) => spawn(program, args, { env, stdio: "inherit" })));
}

/** `spawn` throws for some bad commands, and raises an `error` event for the others. This explains the first kind. */
export function start<Child>([program = "", ...args]: string[], by: (program: string, args: string[]) => Child): Child {
  try {
    return by(program, args);
  } catch (error) {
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
  try {
    const [code, signal] = await once(child, "exit");
    return exitStatus(code, signal);
  } catch (error) {
    throw cannotStart(child.spawnfile, error);
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}

export function exitStatus(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + (signal ? constants.signals[signal] : 0);
}

export function cannotStart(program: string, error: unknown): UsageError {
  const { code } = error as NodeJS.ErrnoException;
  const slip = /^\w+=/.test(program)
    ? "Set the variable before `failloud`"
    : /\s/.test(program) && "Write the command without quotes around it";
  const hint = slip || "Check its name and your PATH";
  const isMissing = program === "" || code === "ENOENT" || code === "ENOTDIR";
  const why = isMissing ? `it was not found. ${hint}` : `${code}. Check that it is executable`;
  // What follows an = may be a key.
  return new UsageError(`Cannot start "${program.replace(/=.*/s, "=…")}": ${why}.`);
}
