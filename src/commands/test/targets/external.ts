import { type CallRecord, type Finding, messageOf, UsageError, untilAborted } from "../../../core/index.ts";
import { createPolicy, DEFAULT_SETTINGS, type Handler, type Upstream } from "../../../guard/index.ts";
import {
  agentSettings,
  type Delivery,
  isListening,
  openGateway,
  planRoutes,
  type Route,
  runOnce,
  tamper,
} from "../../../harness/index.ts";
import { startGateway } from "../../../http/index.ts";
import { dialectOf } from "../../../wire/index.ts";
import type { SuiteTarget } from "../format/fields.ts";
import { fill, placeholdersIn, valuesOf } from "../format/placeholders.ts";
import type { Suite } from "../format/suite.ts";
import { readable } from "../readable.ts";
import { classifyExternal } from "./classify.ts";
import { budgetOf, NOWHERE, type Observation, type TrialContext } from "./context.ts";
import { RequestMeter } from "./meter.ts";
import { type Outbox, ownTraffic } from "./traffic.ts";
import { Visitor } from "./visit.ts";

/** SDKs refuse to start without a key, which a scripted or replayed model does not need. */
const PLACEHOLDER_KEYS = { OPENAI_API_KEY: "none", ANTHROPIC_API_KEY: "none", GEMINI_API_KEY: "none" };

/** What a target is started with. */
interface Launch {
  context: TrialContext;
  handle: Handler;
  outbox: Outbox;
  visitor?: Visitor;
  signal: AbortSignal;
}

/** Plays a scenario in a command, a service or a function, behind a gateway that observes and changes no reply. */
export async function runExternal(context: TrialContext, target: SuiteTarget): Promise<Observation> {
  const { scenario, session } = context;
  const budget = budgetOf(scenario);
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, session.signal]);
  const cutOff = (rule: string, message: string): void =>
    stop.abort({ rule, severity: "error", message } satisfies Finding);
  const meter = new RequestMeter(scenario.expect.maxModelCalls);
  const visitor = target.url && new Visitor(target.url, scenario, meter, signal);
  const records: CallRecord[] = [];
  const observe = observer(context, records);

  let calls = 0;
  const handle: Handler = async (incoming, outgoing, primary) => {
    if (dialectOf(incoming)) {
      await meter.admit();
      if (++calls > budget.calls) {
        const message = `It was still calling the model after ${budget.calls} calls, and was stopped. Find out why before you raise \`budget.calls\`.`;
        cutOff("runaway-loop", message);
      }
    }
    return signal.aborted ? outgoing.abort() : observe(incoming, outgoing, primary);
  };
  const timer = setTimeout(() => {
    const where = visitor ? `, ${visitor.doing}` : "";
    cutOff(
      "timeout",
      `It was stopped after ${budget.seconds} seconds${where}. Find out why before you raise \`budget.seconds\`.`,
    );
  }, budget.seconds * 1000);

  const outbox: Outbox = { delivered: [], findings: [] };
  const isDown = target.url && !target.command && !(await isListening(target.url));
  const launch = { context, handle, outbox, visitor, signal };
  const started = performance.now();
  const delivery = await (target.command ? runCommand(launch, target.command) : runUnstarted(launch, target)).finally(
    () => clearTimeout(timer),
  );
  const seconds = (performance.now() - started) / 1000;

  const output = target.sink ? outbox.delivered.join("\n") : delivery.output;
  const failure = stop.signal.aborted ? "stopped by failloud" : delivery.failure;
  // What has reached the sink is out, however the target ends.
  const seen = await classifyExternal(context, records, failure && !target.sink ? "" : output, failure);
  return {
    ...seen,
    findings: [...(stop.signal.aborted ? [stop.signal.reason] : []), ...seen.findings, ...outbox.findings],
    mostCalls: visitor ? meter.mostCalls : calls,
    seconds: visitor ? meter.seconds : seconds,
    complaints: [readable(delivery.output), delivery.stderr],
    whyInconclusive: isDown
      ? `Nothing listens on ${target.url?.host}. Start the service, or give \`target\` its \`command\`.`
      : (visitor?.whyInconclusive ?? seen.whyInconclusive),
    visit: visitor,
  };
}

/** Where a command's model calls go when the model is real. */
export function routesOf({ model }: Suite, command: string[]): Route[] {
  return planRoutes(upstreamOf(model), agentSettings(command, process.env, process.cwd()));
}

function upstreamOf({ url, name, key, headers }: Suite["model"]): Upstream | undefined {
  return url && { url, model: name, key, headers: headers && Object.fromEntries(new Headers(headers)) };
}

/** Absent when the target is to keep its own real model. */
function namedUpstream({ suite: { model }, isModelReal }: TrialContext): Upstream | undefined {
  return isModelReal ? upstreamOf(model) : { url: new URL(NOWHERE), model: model.name };
}

function observer({ settings, sendToModel: send, stubs }: TrialContext, records: CallRecord[]): Handler {
  const policy = createPolicy(
    { ...DEFAULT_SETTINGS, ...settings, mode: "observe", rules: { ...settings.rules, "unknown-tool": "error" } },
    { send, record: (record) => records.push(record) },
  );
  return tamper(policy, { resultFor: ({ tool = "", text }) => stubs.resultFor(tool, text) });
}

async function runCommand({ context, handle, outbox, visitor, signal }: Launch, words: string[]): Promise<Delivery> {
  const { suite, scenario, trust, isModelReal } = context;
  const routes = isModelReal ? routesOf(suite, words) : planRoutes(namedUpstream(context), () => undefined);
  // A URL that is written in the agent's code must lead to the suite's model too.
  const named = namedUpstream(context);
  const toModel: Handler = (incoming, outgoing, primary) => handle(incoming, outgoing, named ?? primary);
  const gateway = await openGateway(routes, toModel, trust && { trust, other: ownTraffic(context, outbox) });
  const url = suite.target?.url;
  const agent = {
    command: words.map((word) => fill(word, valuesOf(scenario))),
    stdin: url || placeholdersIn(words).includes("prompt") ? undefined : Buffer.from(scenario.prompt ?? ""),
    service: url && { url, headers: [] },
  };
  const needsOwnKey = isModelReal && !suite.model.key;
  const env = { ...(needsOwnKey ? {} : PLACEHOLDER_KEYS), ...process.env, ...gateway.env };
  return runOnce(agent, env, signal, visitor && (() => visitor.run())).finally(gateway.close);
}

/** A function, or a service that is already running. */
async function runUnstarted({ context, handle, visitor, signal }: Launch, target: SuiteTarget): Promise<Delivery> {
  const upstream = namedUpstream(context);
  const gateway = await startGateway((incoming, outgoing) => handle(incoming, outgoing, upstream), {
    port: target.gatewayPort,
  }).catch((error: unknown) => {
    throw new UsageError(messageOf(error).replace("with --port", "`gatewayPort`, or stop what listens there"));
  });
  const { prompt = "", system, history } = context.scenario;
  let output: unknown;
  try {
    if (visitor) return { ...(await visitor.run()), stderr: "" };
    const task = { prompt, system, history, modelUrl: gateway.url };
    output = (await untilAborted(signal, (own) => target.function?.({ ...task, signal: own }))) ?? "";
  } catch (error) {
    return { output: "", stderr: messageOf(error), failure: "an exception" };
  } finally {
    await gateway.close();
  }
  if (typeof output === "string") return { output, stderr: "" };
  throw new UsageError(
    `target.function returned a value of type ${typeof output}. Return the text that it would send.`,
  );
}
