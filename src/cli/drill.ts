import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Arm, DEFAULT_FAULTS, drillView, type PlannedTrial } from "../commands/drill/index.ts";
import { blankKeys, messageOf, UsageError } from "../core/index.ts";
import { nameOf } from "../guard/index.ts";
import {
  type Agent,
  agentSettings,
  describeRoutes,
  dotenvSecrets,
  FAULT_NAMES,
  type Fault,
  planRoutes,
  runOnce,
} from "../harness/index.ts";
import { addDrillOptions, type DrillRunFlags, drillWithProgress } from "./drill-shared.ts";
import { addGuardOptions, type GuardFlags, integer, loadGuardConfig, parseHeader, repeatable } from "./options.ts";
import { publish, say, sayChains } from "./output.ts";
import { shellWords } from "./shell-words.ts";

interface DrillFlags extends GuardFlags, DrillRunFlags {
  faults?: Fault[] | "all";
  tool?: string[];
  skipTool?: string[];
  guard?: boolean;
  compare?: boolean;
  seed: number;
  url?: string;
  data?: string;
  header?: string[];
  stdin?: string;
  readOnly?: string[];
  live?: boolean;
  reset?: string;
  timeout?: number;
  concurrency: number;
}

export function define(command: Command): void {
  command
    .usage("[options] -- <command...>")
    .argument("<command...>", "the agent, as you would start it")
    .option("--faults <a,b>", `what to break, or all (default: ${DEFAULT_FAULTS.join(",")})`, faultList)
    .option("--tool <name>", "break only this tool; may be repeated", repeatable)
    .option("--skip-tool <name>", "leave this tool alone; may be repeated", repeatable)
    .option("--seed <n>", "picks the wording of the faults", integer(0, 2 ** 31), 1)
    .option("--guard", "run the trials behind the guard")
    .addOption(new Option("--compare", "run them unguarded, with one prompt sentence, and guarded").conflicts("guard"));
  addDrillOptions(command)
    .option("--url <url>", "the command starts a service: ask it here, and judge its reply")
    .option("--data <body>", "with --url, POST this body")
    .option("--header <name:value>", "with --url, send this header; may be repeated", repeatable)
    .option("--stdin <file>", "give the agent this file as its standard input")
    .option("--read-only <host>", "let trials POST to new endpoints on this host; may be repeated", hostList)
    .option("--live", "let trials repeat writes that are not HTTP, and make any that the control run did not")
    .option("--reset <command>", "a shell command that undoes a run's writes, to run before each trial")
    .option(
      "--timeout <seconds>",
      "how long a run may take, not counting its waits for the model (default: 120 for the control, then 3 times its time plus 30)",
      integer(1, 86_400),
    )
    .option("--concurrency <n>", "trials at a time", integer(1, 64), 1);
  addGuardOptions(command)
    .addHelpText("after", `\nFaults: ${FAULT_NAMES.join(", ")}.`)
    .passThroughOptions()
    .action(run);
}

async function run(command: string[], flags: DrillFlags): Promise<void> {
  const { guard, upstream } = await loadGuardConfig(flags);
  const agent = agentOf(command, flags);
  const arms: Arm[] = flags.compare ? ["unguarded", "prompt", "guarded"] : [flags.guard ? "guarded" : "unguarded"];
  if (!arms.includes("guarded") && (flags.mode || flags.fallback)) {
    throw new UsageError("--mode and --fallback set up the guard, and this drill has none. Add --guard or --compare.");
  }
  if (arms.includes("guarded") && guard.mode === "observe") {
    throw new UsageError(
      "In observe mode the guard changes nothing, so there is nothing to drill. Add --mode enforce.",
    );
  }
  const routes = planRoutes(upstream, agentSettings(command, process.env, process.cwd()), true);
  for (const line of describeRoutes(routes)) say(line);
  say("a model URL that is written in the agent's code is used as it is");
  const misplaced = command.find((word) => /^--(?:guard|compare|faults|trials)$/.test(word));
  if (misplaced) say(`${misplaced} goes to the agent. If it is meant for the drill, put it before --.`);
  if (arms.includes("guarded")) sayChains(guard);
  say("control run, with nothing broken. It has its real effects.");

  const report = await drillWithProgress({
    ...flags,
    launch: (env, signal) => runOnce(agent, env, signal),
    arms,
    guard,
    routes,
    tools: flags.tool,
    skipTools: flags.skipTool,
    env: process.env,
    secrets: dotenvSecrets(command, process.cwd()),
    title: shellWords(command.map(blankKeys)),
    mayWrite: ({ host, hostname }) =>
      flags.live === true || [host, hostname].some((name) => flags.readOnly?.includes(name)),
    repeatCommand: (trial) => repeatCommand(command, flags, trial),
  });
  publish(report, drillView, flags);
}

function agentOf(command: string[], { url, data, header = [], stdin, concurrency, reset }: DrillFlags): Agent {
  if (concurrency > 1 && (url || reset)) {
    throw new UsageError(`Trials cannot overlap with ${url ? "--url" : "--reset"}. Leave out --concurrency.`);
  }
  const agent = { command, stdin: stdin === undefined ? undefined : read(stdin) };
  if (url === undefined) {
    if (data !== undefined || header.length > 0) throw new UsageError("--data and --header go with --url. Add it.");
    return agent;
  }
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError("--url must start with http:// or https://, such as http://localhost:8000/ask.");
  }
  if (new URL(url).username) throw new UsageError("--url must hold no login. Send that with --header.");
  const headers = header.map(parseHeader);
  return { ...agent, service: { url: new URL(url), data, headers } };
}

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read the file for --stdin: ${messageOf(error)}. Check the path.`);
  }
}

function hostList(host: string, earlier: string[] = []): string[] {
  if (host.includes("/")) throw new UsageError("--read-only takes a host, such as api.example.com, and no URL.");
  return [...earlier, host.toLowerCase()];
}

function faultList(text: string, earlier: Fault[] | "all" = []): Fault[] | "all" {
  if (text === "all") return text;
  const named = text.split(",").map((word) => {
    const name = word.trim();
    const fault = FAULT_NAMES.find((each) => each === name);
    if (!fault)
      throw new InvalidArgumentError(`There is no fault "${name}". Use all, or some of: ${FAULT_NAMES.join(", ")}.`);
    return fault;
  });
  return earlier === "all" ? earlier : [...new Set([...earlier, ...named])];
}

/** Reports get shared, so keys, and header values that may be secrets, are left out. */
function repeatCommand(command: string[], flags: DrillFlags, { arm, injection }: PlannedTrial): string {
  const options: Record<string, string | number | boolean | string[] | undefined> = {
    tool: injection.target.place !== "model" && injection.target.name,
    faults: injection.fault,
    trials: 1,
    seed: injection.seed,
    guard: arm === "guarded",
    // The prompt sentence has no flag of its own: it means something only beside the other two arms.
    compare: arm === "prompt",
    config: flags.config,
    mode: arm !== "unguarded" && flags.mode,
    upstream: flags.upstream && nameOf(flags.upstream),
    fallback: arm !== "unguarded" && flags.fallback?.map(nameOf),
    "no-tools-probe": !flags.toolsProbe,
    url: flags.url,
    data: flags.data,
    header: flags.header?.map((line) => (/^(?:accept|content-type):/i.test(line) ? line : line.replace(/:.*/, ": …"))),
    stdin: flags.stdin,
    "read-only": flags.readOnly,
    live: flags.live,
    reset: flags.reset,
    timeout: flags.timeout,
  };
  const words = Object.entries(options).flatMap(([name, value]) => {
    if (value === undefined || typeof value === "boolean") return value ? [`--${name}`] : [];
    return [value].flat().flatMap((each) => [`--${name}`, String(each)]);
  });
  return shellWords(["failloud", "drill", ...words, "--", ...command].map(blankKeys));
}
