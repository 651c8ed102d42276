import { Command, CommanderError } from "commander";
import { vi } from "vitest";
import { EXIT_STATUS, UsageError } from "../../src/core/index.ts";
import { folderWith } from "./cli.ts";

/** Like `failloud()`, but calls the command's `define` in this process, which takes far less time than starting one. */
export async function runCommand(define: (command: Command) => void, args: string[], cwd = folderWith()) {
  const output = { stdout: "", stderr: "" };
  const writeErr = (text: string) => {
    output.stderr += text;
  };
  const program = new Command("failloud").exitOverride().configureOutput({ writeErr });
  define(program.command(args[0]));

  const home = process.cwd();
  const spies = [
    vi.spyOn(console, "error").mockImplementation(writeErr),
    vi.spyOn(process.stdout, "write").mockImplementation((text) => {
      output.stdout += text;
      return true;
    }),
  ];
  try {
    process.chdir(cwd);
    await program.parseAsync(args, { from: "user" });
    return { status: process.exitCode, ...output };
  } catch (error) {
    if (error instanceof UsageError) writeErr(error.message);
    else if (!(error instanceof CommanderError)) throw error;
    return { status: EXIT_STATUS.usage, ...output };
  } finally {
    process.chdir(home);
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}
