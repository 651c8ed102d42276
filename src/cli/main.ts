#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { EXIT_STATUS, UsageError } from "../core/index.ts";

interface CommandModule {
  define(command: Command): void;
}

// Only the command that was named is loaded, so that the others cost nothing at start-up.
const COMMANDS: Record<string, [summary: string, load: () => Promise<CommandModule>]> = {
  drill: ["Break an agent's tools on purpose, and count the cover-ups", () => import("./drill.ts")],
  run: ["Run one command behind a private gateway", () => import("./run.ts")],
  doctor: ["Name the hop that loses tools, context or errors", () => import("./doctor.ts")],
  needle: ["Prove that an agent really fetches, with a value that cannot be guessed", () => import("./needle.ts")],
  serve: ["Run the gateway as a service", () => import("./serve.ts")],
  scan: ["Judge logs that already exist", () => import("./scan.ts")],
  lint: ["Fail the build when a safeguard is missing from the source", () => import("./lint.ts")],
  blast: ["List who depends on a server, and who was affected", () => import("./blast.ts")],
  test: ["Run scenarios with controls, and score what is delivered", () => import("./test.ts")],
  mcp: ["Stand in front of an MCP server and flag its quiet failures", () => import("./mcp.ts")],
  alert: ["Prove that alerts arrive, with --test", () => import("./alert.ts")],
  demo: ["Drill a bundled agent, with no key", () => import("./demo.ts")],
  init: ["Write a commented failloud.yaml, and a suite for `test`", () => import("./init.ts")],
};

const BUG =
  "This is a bug in failloud, or in a rule or function that it loaded. Please report it, with the stack above.";

// Node would exit with 1, which means "fail". This also gets unhandled rejections, and what is thrown below.
process.on("uncaughtException", (error) => {
  console.error(error);
  console.error(`failloud: ${BUG}`);
  process.exit(EXIT_STATUS.inconclusive);
});

const program = new Command("failloud")
  .description("Finds the failures that AI agents cover up, and turns them back into errors.")
  .version(createRequire(import.meta.url)("../../package.json").version)
  .addHelpText("after", "\nExit status: 0 pass, 1 fail, 2 wrong usage or config, 3 inconclusive.")
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see the usage.")
  .exitOverride();

const named = process.argv[process.argv[2] === "help" ? 3 : 2];
for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
  const command = program.command(name).description(summary);
  if (name === named) (await load()).define(command);
}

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
