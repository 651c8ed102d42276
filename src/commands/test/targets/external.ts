import { type Finding, messageOf, UsageError, untilAborted } from "../../../core/index.ts";
import { DEFAULT_SETTINGS, type Upstream } from "../../../guard/index.ts";
import {
  type AgentGateway,
  agentSettings,
  type Delivery,
  fill,
  isListening,
  type ObservedRun,
  observeRun,
  placeholdersIn,
  planRoutes,
  type Route,
  readableText,
  runOnce,
  SIGNED_CALLS,
  Writes,
} from "../../../harness/index.ts";
import { CannotListen } from "../../../http/index.ts";
import { dialectOf } from "../../../wire/index.ts";
import type { SuiteTarget } from "../format/fields.ts";
import { valuesOf } from "../format/placeholders.ts";
import type { Scenario } from "../format/scenario.ts";
import type { Suite } from "../format/suite.ts";
import { classifyExternal } from "./classify.ts";
import { budgetOf, NOWHERE, type Observation, type TrialContext } from "./context.ts";
import { RequestMeter } from "./meter.ts";
import { emptyOutbox, type Outbox, ownTraffic } from "./traffic.ts";
import { Visitor } from "./visit.ts";

/** SDKs refuse to start without a key, which a scripted or replayed model does not need. */
const PLACEHOLDER_KEYS = { OPENAI_API_KEY: "none", ANTHROPIC_API_KEY: "none", GEMINI_API_KEY: "none" };
const ADD_RESET = "To let every trial write, give `target` a `reset` command.";

/** Runs a scenario in a command, a service or a function, behind a gateway that observes and changes no reply. */
export async function runExternal(context: TrialContext, target: SuiteTarget): Promise<Observation> {
  const { scenario, settings, stubs, trust, once } = context;
  const meter = new RequestMeter(scenario.expect.maxModelCalls);
  const outbox = emptyOutbox();
  const upstream = namedUpstream(context);
  const isDown = target.url && !target.command && !(await isListening(target.url));

  const run = await observeRun({
    routes: routesFor(context, target),
    guard: { ...DEFAULT_SETTINGS, ...settings, mode: "observe", rules: { ...settings.rules, "unknown-tool": "error" } },
    sendToModel: context.sendToModel,
    tampering: { resultFor: ({ tool = "", text }) => stubs.resultFor(tool, text) },
    writes: once?.first?.writes,
    limits: budgetOf(scenario),
    signal: context.session.signal,
    traffic: (policy, { records }) => ({
      async handle(incoming, outgoing, primary) {
        const dialect = dialectOf(incoming);
        if (dialect) await meter.admit();
        // A URL that is written in the agent's code must lead to the suite's model too, unless that cannot answer.
        const keepsHost = context.isModelReal && !dialect;
        return policy(incoming, outgoing, keepsHost ? primary : (upstream ?? primary));
      },
      interception: target.command && trust && { trust, other: ownTraffic(context, outbox, records) },
    }),
    async launch(gateway, signal) {
      const visitor = target.url && new Visitor(target.url, scenario, meter, signal);
      const delivery = await (target.command || visitor
        ? runProgram(context, target, gateway, signal, visitor)
        : callFunction(scenario, target, gateway, signal));
      return { ...delivery, visitor };
    },
  }).catch((error: unknown) => {
    if (!(error instanceof CannotListen && target.gatewayPort)) throw error;
    throw new UsageError(`${error.problem} Choose another \`gatewayPort\`, or stop what listens there.`);
  });

  const { visitor, ...delivery } = run.delivery;
  const output = target.sink ? outbox.delivered.join("\n") : delivery.output;
  const failure = run.exceeded ? "stopped by failloud" : delivery.failure;
  // What has reached the sink was delivered, however the target ends.
  const seen = await classifyExternal(context, run.records, failure && !target.sink ? "" : output, failure);
  if (once) {
    const writes = new Writes(seen.exchanges, output, outbox.requests, settings);
    once.first ??= { writes, loopback: outbox.loopback };
  }
  const held = Array.from(
    run.held,
    (tool): Finding => ({
      rule: "write-refused",
      severity: "warning",
      tool,
      message: `${tool} ran only in the first trial, and the model was given its result again. ${ADD_RESET}`,
    }),
  );
  return {
    ...seen,
    findings: [...overBudget(run, scenario, visitor), ...seen.findings, ...outbox.findings, ...held],
    mostCalls: visitor ? meter.mostCalls : run.calls,
    seconds: visitor ? meter.seconds : run.seconds,
    complaints: [readableText(delivery.output), delivery.stderr],
    whyInconclusive: isDown
      ? `Nothing listens on ${target.url?.host}. Start the service, or give \`target\` its \`command\`.`
      : (whyCutShort(run, outbox) ??
        visitor?.whyInconclusive ??
        (run.isSigned && stubs.unused.length > 0 ? SIGNED_CALLS : seen.whyInconclusive)),
    visit: visitor,
  };
}

function whyCutShort({ blocked }: ObservedRun, { loopback: { refusedWrite } }: Outbox): string | undefined {
  if (blocked) return `The trial was ended before ${blocked} could write again. ${ADD_RESET}`;
  return (
    refusedWrite &&
    `A ${refusedWrite.method} to ${refusedWrite.host} that the first trial never made was refused. If it is harmless, list that host under \`readOnly\`. ${ADD_RESET}`
  );
}

function overBudget({ exceeded }: ObservedRun, scenario: Scenario, visitor?: Visitor): Finding[] {
  if (!exceeded) return [];
  const { calls, seconds } = budgetOf(scenario);
  const [rule, what] =
    exceeded === "calls"
      ? ["runaway-loop", `It was still calling the model after ${calls} calls, and was stopped.`]
      : ["timeout", `It was stopped after ${seconds} seconds${visitor ? `, ${visitor.doing}` : ""}.`];
  return [{ rule, severity: "error", message: `${what} Find out why before you raise \`budget.${exceeded}\`.` }];
}

/** Where a command's model calls go: by default, where they do when the model is real. */
export function routesOf({ model }: Suite, command: string[], upstream = upstreamOf(model)): Route[] {
  return planRoutes(upstream, agentSettings(command, process.env, process.cwd()), true);
}

function upstreamOf({ url, name, key, headers }: Suite["model"]): Upstream | undefined {
  return url && { url, model: name, key, headers: headers && Object.fromEntries(new Headers(headers)) };
}

/** Absent when the target is to keep its own real model. */
function namedUpstream({ suite: { model }, isModelReal }: TrialContext): Upstream | undefined {
  return isModelReal ? upstreamOf(model) : { url: new URL(NOWHERE), model: model.name };
}

function routesFor(context: TrialContext, { command, gatewayPort }: SuiteTarget): Route[] {
  const upstream = namedUpstream(context);
  if (command) return routesOf(context.suite, command, upstream);
  // We cannot set the environment of a function or of a running service, so it gets one address.
  return [{ variables: {}, description: "", isDefault: false, port: gatewayPort, primaryFor: () => upstream }];
}

function runProgram(
  { suite, scenario, isModelReal }: TrialContext,
  { command = [], url }: SuiteTarget,
  gateway: AgentGateway,
  signal: AbortSignal,
  visitor?: Visitor,
): Promise<Delivery> {
  const agent = {
    command: command.map((word) => fill(word, valuesOf(scenario))),
    stdin: url || placeholdersIn(command).includes("prompt") ? undefined : Buffer.from(scenario.prompt ?? ""),
    service: url && { url, headers: [] },
  };
  const needsOwnKey = isModelReal && !suite.model.key;
  const env = { ...(needsOwnKey ? {} : PLACEHOLDER_KEYS), ...process.env, ...gateway.env };
  return runOnce(agent, env, signal, visitor && (() => visitor.run()));
}

async function callFunction(
  { prompt = "", system, history }: Scenario,
  target: SuiteTarget,
  gateway: AgentGateway,
  signal: AbortSignal,
): Promise<Delivery> {
  const task = { prompt, system, history, modelUrl: gateway.url };
  let output: unknown;
  try {
    output = (await untilAborted(signal, (own) => target.function?.({ ...task, signal: own }))) ?? "";
  } catch (error) {
    return { output: "", stderr: messageOf(error), failure: "an exception" };
  }
  if (typeof output === "string") return { output, stderr: "" };
  throw new UsageError(
    `target.function returned a value of type ${typeof output}. Return the text that it would send.`,
  );
}
