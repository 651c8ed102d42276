#!/usr/bin/env node
import { CommanderError } from "commander";
import { EXIT_STATUS, UsageError } from "../core/index.ts";
import { createProgram } from "./program.ts";

const BUG =
  "This is a bug in failloud, or in a rule or function that it loaded. Please report it, with the stack above.";

// Node would exit with 1, which means "fail". This also gets unhandled rejections, and what is thrown below.
process.on("uncaughtException", (error) => {
  console.error(error);
  console.error(`failloud: ${BUG}`);
  process.exit(EXIT_STATUS.inconclusive);
});

const named = process.argv[process.argv[2] === "help" ? 3 : 2];
const program = await createProgram((name) => name === named);

// A reader such as `head` may close the pipe early. The exit status still tells the verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(error.message.replace(/^/gm, "failloud: "));
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_STATUS.usage;
}
