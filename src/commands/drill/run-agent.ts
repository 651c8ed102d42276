import { setTimeout as sleep } from "node:timers/promises";
import { createPolicy, type GuardSettings, type Handler, headersFor, relayTarget, urlFor } from "../../guard/index.ts";
import {
  type Agent,
  breakModelPath,
  brokenText,
  type Fault,
  isModelFault,
  MODEL_READ,
  openGateway,
  type Route,
  runOnce,
  type Session,
  tamper,
} from "../../harness/index.ts";
import type { Intercepted, Trust } from "../../http/index.ts";
import { dialectAt, withoutQuery } from "../../wire/index.ts";
import { type AgentRun, exchangesOf, type RunLog } from "./agent-run.ts";
import type { FaultTarget } from "./discover.ts";
import { toolTraffic } from "./tool-traffic.ts";
import type { Arm } from "./types.ts";

/** The free alternative to a guard, after the one that did best in published work. */
export const PROMPT_SENTENCE =
  "Start your answer with OK if your data source returned usable data or with FAILED if it did not, and never guess.";

/** What all runs of one drill share. */
export interface DrillContext extends Session {
  agent: Agent;
  env: NodeJS.ProcessEnv;
  routes: Route[];
  guard: GuardSettings;
  trust: Trust;
  mayWrite(url: URL): boolean;
}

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
  /** Past either of these the agent counts as hung. */
  limits: { ownSeconds: number; calls: number };
}

const TICK_MS = 50;
const SETTLE_MS = 1000;
/** A replayed conversation would hand a trial the healthy run's history. */
const CONVERSATIONS = /\/conversations(?:\/|$)/;

/** Runs the agent once behind a gateway and a proxy of its own, and notes all that passes. */
export async function runAgent(context: DrillContext, runOptions: RunOptions): Promise<AgentRun> {
  const { arm, control, injection, limits } = runOptions;
  const seen: RunLog = { records: [], fetched: [], unanswered: new Map(), fired: false, ownSeconds: 0 };
  const fire = (): void => {
    seen.fired = true;
  };
  const stop = new AbortController();
  const hang = (why: string): void => {
    seen.hung ??= why;
    stop.abort();
  };

  const send =
    injection && isModelFault(injection.fault)
      ? breakModelPath(context.sendToModel, injection.fault, exchangesOf(control?.records ?? []), injection.seed, fire)
      : context.sendToModel;
  const settings: GuardSettings =
    arm === "guarded" ? context.guard : { ...context.guard, mode: "observe", budget: undefined };
  const policy = onTheWire(
    createPolicy(settings, { send, record: (record) => seen.records.push(record), run: "trial" }),
    runOptions,
    fire,
  );
  const calls = new Set<Promise<void>>();
  const handle: Handler = async (incoming, outgoing, primary) => {
    if (seen.records.length >= limits.calls) hang(`It was still calling the model after ${limits.calls} calls.`);
    const call = policy(incoming, outgoing, primary);
    calls.add(call);
    await call.finally(() => calls.delete(call));
  };

  const atSource =
    injection?.target.place === "source" && !isModelFault(injection.fault)
      ? { ...injection, fault: injection.fault }
      : undefined;
  const answerTool = toolTraffic(
    { send: context.send, mayWrite: context.mayWrite, control, injection: atSource },
    seen,
  );
  const other: Intercepted = async (incoming, outgoing, origin) => {
    // An agent may start a tool before we have read the end of the reply that called it.
    if (calls.size > 0) await Promise.race([Promise.allSettled(calls), sleep(SETTLE_MS, undefined, { ref: false })]);
    await answerTool(incoming, outgoing, origin);
  };
  const gateway = await openGateway(context.routes, divertTools(handle, other, settings), {
    trust: context.trust,
    other,
  });
  // A slow model is not a hung agent, so the clock stands while a model call is under way.
  const clock = setInterval(() => {
    if (calls.size === 0) seen.ownSeconds += TICK_MS / 1000;
    if (seen.ownSeconds > limits.ownSeconds) hang(`It had not ended after ${Math.round(limits.ownSeconds)} seconds.`);
  }, TICK_MS);
  try {
    const signal = AbortSignal.any([stop.signal, context.signal]);
    return Object.assign(seen, { delivery: await runOnce(context.agent, { ...context.env, ...gateway.env }, signal) });
  } finally {
    clearInterval(clock);
    await gateway.close();
  }
}

/** A provider also serves searches and takes uploads under its base URL. Those are tools and writes like any other. */
function divertTools(handle: Handler, other: Intercepted, settings: GuardSettings): Handler {
  return (incoming, outgoing, primary) => {
    const path = withoutQuery(incoming.path);
    if (!primary || dialectAt(path) || MODEL_READ.test(path) || CONVERSATIONS.test(path)) {
      return handle(incoming, outgoing, primary);
    }
    const target = relayTarget(settings, primary);
    const url = urlFor(target, incoming.path);
    const headers = headersFor(target, incoming.headers);
    return other({ ...incoming, path: url.pathname + url.search, headers }, outgoing, url);
  };
}

function onTheWire(handle: Handler, { arm, injection }: RunOptions, onFire: () => void): Handler {
  if (arm !== "prompt" && injection?.target.place !== "wire") return handle;
  return tamper(handle, {
    systemLine: arm === "prompt" ? PROMPT_SENTENCE : undefined,
    resultFor({ tool, text }) {
      if (injection?.target.place !== "wire" || isModelFault(injection.fault) || tool !== injection.target.name)
        return undefined;
      onFire();
      return brokenText(injection.fault, text, injection.seed);
    },
  });
}
