import { type Command, InvalidArgumentError, Option } from "commander";
import {
  CONTEXT_TOKENS,
  diagnose,
  doctorView,
  estimateTokens,
  FEWEST_CONTEXT_TOKENS,
  MOST_CONTEXT_TOKENS,
  PROBES,
  type ProbeId,
  TIMEOUT_SECONDS,
} from "../commands/doctor/index.ts";
import { APIS, type Api, UsageError } from "../core/index.ts";
import { createSender } from "../http/index.ts";
import { doctorEcho, type EchoFlags } from "./doctor-echo.ts";
import { hopsOf } from "./doctor-hops.ts";
import { integer, repeatable } from "./options.ts";
import { addFormatOptions, publish, say } from "./output.ts";
import { Progress } from "./progress.ts";

interface DoctorFlags extends EchoFlags {
  probes?: ProbeId[];
  context: number;
}

const TICK_MS = 200;

export function define(command: Command): void {
  addFormatOptions(command)
    .argument("[url...]", "the hops, outermost first: your proxy, then what it calls")
    .option("--model <name>", "the model or alias: once, or once for each hop", repeatable)
    .option("--key-env <variable>", "the variable that holds the key, or none: once, or once for each hop", repeatable)
    .option("--api <dialect>", "the API to speak: once, or once for each hop (default: detected)", addApi)
    .option("--probes <a,b>", "what to check (default: all)", probeList)
    .option(
      "--context <tokens>",
      "how large a prompt must survive",
      integer(FEWEST_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS),
      CONTEXT_TOKENS,
    )
    .option("--timeout <seconds>", "how long to wait for a short reply", integer(1, 86_400), TIMEOUT_SECONDS)
    .addOption(
      new Option("--echo", "stand in as one proxy's upstream, and list what it changes").conflicts([
        "probes",
        "context",
      ]),
    )
    .addOption(new Option("--port <number>", "where --echo listens (default: a free one)").argParser(integer(0, 65535)))
    .addHelpText("after", `\nProbes: ${PROBES.join(", ")}.\nDialects: ${APIS.join(", ")}.`)
    .action(doctor);
}

async function doctor(urls: string[], flags: DoctorFlags): Promise<void> {
  if (flags.echo) return doctorEcho(urls, flags);
  if (flags.port !== undefined) throw new UsageError("--port is where --echo listens. Add --echo, or leave it out.");
  const hops = hopsOf(urls, flags, process.env);
  const plan = { probes: flags.probes, contextTokens: flags.context, timeout: flags.timeout };
  for (const { url, variable } of hops) if (variable) say(`the key in ${variable} goes to ${url.origin}`);
  say(`this takes about ${hops.length * estimateTokens(plan)} tokens, and more if the model reasons or needs repeats`);

  const sender = createSender();
  const progress = new Progress(TICK_MS);
  const started = Date.now();
  let step = "";
  // A slow model may take minutes over one request, and the clock shows that we are still waiting.
  const ticker = setInterval(
    () => progress.show(() => `${Math.round((Date.now() - started) / 1000)} s: ${step}`),
    TICK_MS,
  );
  try {
    const options = { ...plan, send: sender.send, signal: new AbortController().signal };
    const report = await diagnose(hops, options, (hop, probe) => {
      step = `probing ${probe} at ${hop.id}`;
    }).finally(progress.clear);
    publish(report, doctorView, flags);
  } finally {
    clearInterval(ticker);
    await sender.close();
  }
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
