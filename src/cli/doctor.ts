import type { Command } from "commander";

export function define(command: Command): void {
  command
    .argument("[url...]", "the hops, outermost first: your proxy, then what it calls")
    .option("--json", "print the report as JSON");
}
