import type { Command } from "commander";
import {
  checkNeedle,
  DEFAULT_PROMPT,
  DEFAULT_TIMEOUT,
  type NeedleSettings,
  needle,
  needleView,
} from "../commands/needle/index.ts";
import { integer, parseHeader, repeatable } from "./options.ts";
import { addFormatOptions, publish, say } from "./output.ts";
import { interruptible } from "./trial-options.ts";

interface NeedleFlags extends Omit<NeedleSettings, "command" | "headers"> {
  header?: string[];
  timeout: number;
}

const SPELLINGS: Partial<Record<keyof NeedleSettings, string>> = {
  command: "a command after --",
  headers: "--header",
  publicUrl: "--public-url",
};

const EXAMPLES = `
Examples:
  failloud needle -- python agent.py "{prompt}"
  failloud needle --url http://localhost:8000/ask --data '{"question": "{prompt}"}'`;

export function define(command: Command): void {
  addFormatOptions(command)
    .usage("[options] [-- <command...>]")
    .argument("[command...]", "the agent; {prompt} and {url} are filled in, or else the prompt is its standard input")
    .option("--url <url>", "the agent is a service: ask it here, and judge its reply")
    .option("--data <body>", "with --url, POST this body; {prompt} and {url} are filled in")
    .option("--header <name:value>", "with --url, send this header; may be repeated", repeatable)
    .option("--prompt <text>", `what to ask, with {url} or {id} (default: "${DEFAULT_PROMPT}")`)
    .option("--host <address>", "where the needle's server listens (default: 127.0.0.1)")
    .option("--port <number>", "its port (default: a free one)", integer(0, 65535))
    .option("--folder <path>", "plant the needle as a file in this folder instead")
    .option("--plant <command>", "plant it with a shell command that stores its standard input under {id}")
    .option("--remove <command>", "with --plant, the shell command that removes {id}")
    .option("--public-url <url>", "where the agent reaches that server, folder or store")
    .option("--timeout <seconds>", "how long both questions may take together", integer(1, 86_400), DEFAULT_TIMEOUT)
    .addHelpText("after", EXAMPLES)
    .passThroughOptions()
    .action(run);
}

async function run(command: string[], { header, timeout, ...flags }: NeedleFlags): Promise<void> {
  const settings: NeedleSettings = {
    ...flags,
    command: command.length > 0 ? command : undefined,
    headers: header && Object.fromEntries(new Headers(header.map(parseHeader))),
  };
  checkNeedle(settings, (key) => SPELLINGS[key] ?? `--${key}`);
  const report = await interruptible((signal) =>
    needle(settings, {
      timeout,
      signal,
      onAsk: (id, { url }) => say(`asking for the ${id} target, ${url}`),
    }),
  );
  console.error();
  publish(report, needleView, flags);
}
