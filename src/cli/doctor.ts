import { type Command, InvalidArgumentError, Option } from "commander";
import {
  CONTEXT_TOKENS,
  diagnose,
  doctorView,
  echo,
  echoView,
  estimateTokens,
  FEWEST_CONTEXT_TOKENS,
  type Hop,
  MOST_CONTEXT_TOKENS,
  type NamedHop,
  PROBES,
  type ProbeId,
  TIMEOUT_SECONDS,
} from "../commands/doctor/index.ts";
import { UsageError } from "../core/index.ts";
import { createSender, type Send } from "../http/index.ts";
import { APIS, type Api } from "../wire/index.ts";
import { type HopFlags, hopsOf } from "./doctor-hops.ts";
import { integer, repeatable } from "./options.ts";
import { addFormatOptions, publish, say } from "./output.ts";
import { Progress } from "./progress.ts";

interface DoctorFlags extends HopFlags {
  probes?: ProbeId[];
  context: number;
  timeout: number;
  echo?: boolean;
  port?: number;
}

const TICK_MS = 200;
const ECHO_QUIET_MS = 2000;

export function define(command: Command): void {
  const contextTokens = integer(FEWEST_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS);
  const echoOption = new Option("--echo", "stand in as one proxy's upstream, and list what it changes");
  addFormatOptions(command)
    .argument("[url...]", "the hops, outermost first: your proxy, then what it calls")
    .option("--model <name>", "the model or alias: once, or once for each hop", repeatable)
    .option("--key-env <variable>", "the variable that holds the key, or none: once, or once for each hop", repeatable)
    .option("--api <dialect>", "the API to speak: once, or once for each hop (default: detected)", addApi)
    .option("--probes <a,b>", "what to check (default: all)", probeList)
    .option("--context <tokens>", "how large a prompt must survive", contextTokens, CONTEXT_TOKENS)
    .option("--timeout <seconds>", "how long to wait for a short reply", integer(1, 86_400), TIMEOUT_SECONDS)
    .addOption(echoOption.conflicts(["probes", "context"]))
    .option("--port <number>", "where --echo listens (default: a free one)", integer(0, 65535))
    .addHelpText("after", `\nProbes: ${PROBES.join(", ")}.\nDialects: ${APIS.join(", ")}.`)
    .action(doctor);
}

async function doctor(urls: string[], flags: DoctorFlags): Promise<void> {
  if (flags.echo && urls.length !== 1) {
    throw new UsageError("--echo takes one URL, your proxy's: failloud doctor PROXY_URL --model NAME --echo");
  }
  if (!flags.echo && flags.port !== undefined) {
    throw new UsageError("--port is where --echo listens. Add --echo, or leave it out.");
  }
  const hops = hopsOf(urls, flags, process.env);
  for (const { url, variable } of hops) if (variable) say(`the key in ${variable} goes to ${url.origin}`);
  const { send, close } = createSender();
  await (flags.echo ? runEcho(hops[0] as Hop, flags, send) : runProbes(hops, flags, send)).finally(close);
}

async function runProbes(hops: NamedHop[], flags: DoctorFlags, send: Send): Promise<void> {
  const plan = { probes: flags.probes, contextTokens: flags.context, timeout: flags.timeout };
  say(`this takes about ${hops.length * estimateTokens(plan)} tokens, and more if the model reasons or needs repeats`);

  const progress = new Progress(TICK_MS);
  const started = Date.now();
  let activity = "";
  // A slow model may take minutes over one request, and the clock shows that we are still waiting.
  const status = (): string => `${Math.round((Date.now() - started) / 1000)} s: ${activity}`;
  const ticker = setInterval(() => progress.show(status), TICK_MS);
  const report = await diagnose(hops, { ...plan, send }, (hop, probe) => {
    activity = `probing ${probe} at ${hop.id}`;
  }).finally(() => {
    clearInterval(ticker);
    progress.clear();
  });
  publish(report, doctorView, flags);
}

async function runEcho(hop: Hop, flags: DoctorFlags, send: Send): Promise<void> {
  const progress = new Progress(ECHO_QUIET_MS);
  const report = await echo(hop, {
    send,
    port: flags.port,
    waitSeconds: flags.timeout,
    onListening(url) {
      say(`standing in as the upstream at ${url}`);
      say(`point the proxy's upstream for ${hop.model} at it (or at ${url}/v1), with any key, and restart the proxy`);
      say(`waiting up to ${flags.timeout} seconds for a request to come through`);
    },
    onCheck: (id) => progress.show(() => `checking ${id}`),
  }).finally(progress.clear);
  publish(report, echoView, flags);
  if (report.api) say("done: point the proxy back at its real upstream");
}

function addApi(text: string, earlier: Api[] = []): Api[] {
  return [...earlier, oneOf(APIS, text)];
}

function probeList(text: string, earlier: ProbeId[] = []): ProbeId[] {
  return [...earlier, ...text.split(",").map((name) => oneOf(PROBES, name.trim()))];
}

function oneOf<T extends string>(known: readonly T[], text: string): T {
  const found = known.find((each) => each === text);
  if (!found) throw new InvalidArgumentError(`There is no "${text}". Choose from: ${known.join(", ")}.`);
  return found;
}
