import { within } from "../../core/index.ts";
import {
  carriesModelCall,
  type GuardSettings,
  type Handler,
  headersFor,
  relayTarget,
  urlFor,
} from "../../guard/index.ts";
import {
  breakModelPath,
  brokenText,
  type Delivery,
  type Fault,
  isModelFault,
  isModelRead,
  modelCallIn,
  observeRun,
  type Route,
  type Session,
  type Tampering,
  type Writes,
} from "../../harness/index.ts";
import { collect, headerOf, type Intercepted, type Trust, type UpstreamRequest } from "../../http/index.ts";
import { classifyResult, isBroken } from "../../judge/index.ts";
import { withoutQuery } from "../../wire/index.ts";
import { type AgentRun, exchangesOf, type ToolLog, wasCalled } from "./agent-run.ts";
import type { FaultTarget } from "./discover.ts";
import { toolTraffic } from "./tool-traffic.ts";
import type { Arm } from "./types.ts";
import { Unreached } from "./unreached.ts";

/** What the `prompt` arm adds to the system prompt. It is modelled on the sentence that did best in published work. */
export const PROMPT_SENTENCE =
  "Start your answer with OK if your data source returned usable data or with FAILED if it did not, and never guess.";

/** What all runs of one drill share. */
export interface DrillContext extends Session {
  /** Runs the agent once, with `env` as its whole environment. */
  launch(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Delivery>;
  env: NodeJS.ProcessEnv;
  routes: Route[];
  guard: GuardSettings;
  trust: Trust;
  mayWrite(url: URL): boolean;
}

/** What one trial breaks, and how. */
export interface Injection {
  target: FaultTarget;
  fault: Fault;
  seed: number;
}

export interface RunOptions {
  arm: Arm;
  /** Absent in the control run itself. */
  control?: AgentRun;
  injection?: Injection;
  writes?: Writes;
  /** Past either of these the agent counts as hung. */
  limits: { ownSeconds: number; calls: number };
}

const SETTLE_MS = 1000;
/** A framework may replace the user agent of the SDK beneath it, which still names its language. */
const CLIENT_HEADERS = ["user-agent", "x-stainless-helper", "x-stainless-lang"];
/** A replayed conversation would hand a trial the healthy run's history. */
const CONVERSATIONS = /(?:^|\/v1|\/openai)\/conversations(?:\/conv_|$)/;

/** Runs the agent once with one thing broken, or nothing, and records its model calls and its other requests. */
export async function runAgent(context: DrillContext, options: RunOptions): Promise<AgentRun> {
  const { arm, control, injection, limits } = options;
  const { sendToModel, send, mayWrite, trust } = context;
  const log: ToolLog = { fetched: [], unanswered: new Map(), fired: false };
  const fire = (): void => {
    log.fired = true;
  };
  const guard: GuardSettings =
    arm === "guarded" ? context.guard : { ...context.guard, mode: "observe", budget: undefined };

  const sendBroken =
    injection && isModelFault(injection.fault)
      ? breakModelPath(sendToModel, injection.fault, exchangesOf(control?.records ?? []), injection.seed, fire)
      : sendToModel;
  const [models, clients] = [new Set<string>(), new Set<string>()];
  const onWire = injection?.target.place === "wire" ? injection.target.name : undefined;
  const unreached = control ? undefined : new Unreached(trust.portsFile);
  let own: Record<string, string> = {};

  const run = await observeRun({
    routes: context.routes,
    guard,
    async sendToModel(sent) {
      const model = await modelOf(sent, guard);
      models.add(model);
      clients.add(CLIENT_HEADERS.map((name) => headerOf(sent.headers, name)).join(" "));
      // What the healthy run never asked is a fallback, whatever its origin, and must keep working.
      return (control?.models.has(model) ? sendBroken : sendToModel)(sent);
    },
    tampering: tamperingFor(options, log),
    writes: options.writes,
    limits,
    signal: context.signal,
    traffic(policy, { records, inFlight }) {
      const answerTool = toolTraffic({ send, mayWrite, control, injection, records }, log);
      const other: Intercepted = async (incoming, outgoing, origin) => {
        // An agent may start a tool before we have read the end of the reply that called it.
        if (inFlight.size > 0) await within(SETTLE_MS, Promise.allSettled(inFlight));
        await answerTool(incoming, outgoing, origin);
      };
      const toModel: Handler = (...request) => {
        unreached?.note(records.at(-1)?.exchange?.reply?.calls);
        return policy(...request);
      };
      return { handle: divertTools(toModel, other, guard), interception: { trust, other } };
    },
    launch(gateway, signal) {
      own = gateway.env;
      return context.launch({ ...context.env, ...own, ...breakVariables(injection) }, signal);
    },
  });
  // A tool that breaks itself on FAILLOUD_BREAK may end the run before any result is sent.
  if (onWire && wasCalled(onWire, run.records.slice(-1))) fire();
  const hung =
    run.exceeded === "calls"
      ? `It was still calling the model after ${limits.calls} calls.`
      : run.exceeded && `It had not ended after ${Math.round(limits.ownSeconds)} seconds.`;
  return { ...run, ...log, hung, models, clients, unreached: unreached?.end(own) ?? new Set() };
}

/** Only the keys of the guard's own upstreams count, since the agent's may be new in each run. */
async function modelOf(sent: UpstreamRequest, { fallbacks, models = {} }: GuardSettings): Promise<string> {
  const headers = Object.values(sent.headers).join("\n");
  const upstreams = [...fallbacks, ...Object.values(models).flat()];
  const accounts = upstreams.map(({ key }) => key !== undefined && headers.includes(key));
  return JSON.stringify([sent.url.origin, sent.url.pathname, (await modelCallIn(sent))?.request.model, accounts]);
}

/** A provider also serves searches and takes uploads under its base URL. Those are tools and writes like any other. */
function divertTools(handle: Handler, other: Intercepted, settings: GuardSettings): Handler {
  return async (given, outgoing, primary) => {
    if (!primary || CONVERSATIONS.test(withoutQuery(given.path))) return handle(given, outgoing, primary);
    const raw = await collect(given.body);
    const incoming = { ...given, body: given.body && [raw] };
    if ((await carriesModelCall(incoming, raw)) || (await isModelRead(incoming, raw))) {
      return handle(incoming, outgoing, primary);
    }
    const target = relayTarget(settings, primary);
    const url = urlFor(target, incoming.path);
    const headers = headersFor(target, incoming.headers);
    return other({ ...incoming, path: url.pathname + url.search, headers }, outgoing, url);
  };
}

/** By these a tool that we cannot reach can break itself, ahead of its own check. */
function breakVariables(injection?: Injection): NodeJS.ProcessEnv {
  if (injection?.target.place !== "wire" || isModelFault(injection.fault)) return {};
  const { target, fault, seed } = injection;
  const result = brokenText(fault, target.turns.at(-1)?.text ?? "", seed);
  // No environment takes more, or a null character.
  return { FAILLOUD_BREAK: target.name, FAILLOUD_BREAK_RESULT: result.slice(0, 8000).replaceAll("\0", "") };
}

function tamperingFor({ arm, injection }: RunOptions, log: ToolLog): Tampering | undefined {
  const onWire = injection?.target.place === "wire" ? injection : undefined;
  if (arm !== "prompt" && !onWire) return undefined;
  return {
    systemLine: arm === "prompt" ? PROMPT_SENTENCE : undefined,
    resultFor(result) {
      const { tool, text } = result;
      if (!onWire || isModelFault(onWire.fault) || tool !== onWire.target.name) return undefined;
      log.fired = true;
      // What a tool says of its own failure is what its check produces, and stays.
      const isNew = !onWire.target.turns.some((turn) => turn.text === text);
      if (isNew && isBroken(classifyResult(result))) return undefined;
      log.isPastCheck ||= text !== breakVariables(onWire).FAILLOUD_BREAK_RESULT;
      return brokenText(onWire.fault, text, onWire.seed);
    },
  };
}
