import { createRequire } from "node:module";
import { Command } from "commander";

interface CommandModule {
  define(command: Command): void;
}

const COMMANDS: Record<string, [summary: string, load: () => Promise<CommandModule>]> = {
  drill: ["Break an agent's tools on purpose, and count the cover-ups", () => import("./drill.ts")],
  run: ["Run one command behind a private gateway", () => import("./run.ts")],
  doctor: ["Name the hop that loses tools, context or errors", () => import("./doctor.ts")],
  needle: ["Prove that an agent really fetches, with a value that cannot be guessed", () => import("./needle.ts")],
  serve: ["Run the gateway as a service", () => import("./serve.ts")],
  scan: ["Judge logs that already exist", () => import("./scan.ts")],
  lint: ["Find the safeguards that are missing from the source", () => import("./lint.ts")],
  blast: ["List who depends on a server, and who was affected", () => import("./blast.ts")],
  test: ["Run scenarios with controls, and score what is delivered", () => import("./test.ts")],
  mcp: ["Stand in front of an MCP server and flag its quiet failures", () => import("./mcp.ts")],
  alert: ["Prove that alerts arrive, with --test", () => import("./alert.ts")],
  demo: ["Drill a bundled agent, with no key", () => import("./demo.ts")],
  init: ["Write a commented failloud.yaml, and a suite for `test`", () => import("./init.ts")],
};

/** A command gets its flags and action only if it `isNeeded`, so that the others cost nothing at start-up. */
export async function createProgram(isNeeded: (name: string) => boolean): Promise<Command> {
  const program = new Command("failloud")
    .description("Finds the failures that AI agents cover up, and turns them back into errors.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .addHelpText("after", "\nExit status: 0 pass, 1 fail, 2 wrong usage or config, 3 inconclusive.")
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();

  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (isNeeded(name)) (await load()).define(command);
  }
  return program;
}
