import { setTimeout as sleep } from "node:timers/promises";
import { createPolicy, type GuardSettings, type Handler, headersFor, relayTarget, urlFor } from "../../guard/index.ts";
import {
  type Agent,
  breakModelPath,
  brokenText,
  type Fault,
  isModelFault,
  MODEL_READ,
  openFront,
  type Route,
  runOnce,
  type Session,
  tamper,
} from "../../harness/index.ts";
import type { Intercepted, Trust } from "../../http/index.ts";
import { dialectAt, withoutQuery } from "../../wire/index.ts";
import type { Target } from "./discover.ts";
import { exchangesOf, type Notes, type Sighting } from "./sighting.ts";
import { toolTraffic } from "./tool-traffic.ts";
import type { Arm } from "./types.ts";

/** The free alternative to a guard, after the one that did best in published work. */
export const PROMPT_SENTENCE =
  "Start your answer with OK if your data source returned usable data or with FAILED if it did not, and never guess.";

/** What all runs of one drill share. */
export interface Stage extends Session {
  agent: Agent;
  env: NodeJS.ProcessEnv;
  routes: Route[];
  guard: GuardSettings;
  trust: Trust;
  mayWrite(url: URL): boolean;
}

export interface Breakage {
  target: Target;
  fault: Fault;
  seed: number;
}

export interface Scene {
  arm: Arm;
  /** Absent in the control run itself. */
  control?: Sighting;
  broken?: Breakage;
  /** Past either of these the agent counts as hung. */
  limits: { ownSeconds: number; calls: number };
}

const TICK_MS = 50;
const SETTLE_MS = 1000;
/** A replayed conversation would hand a trial the healthy run's history. */
const CONVERSATIONS = /\/conversations(?:\/|$)/;

/** Runs the agent once behind a gateway and a proxy of its own, and notes all that passes. */
export async function play(stage: Stage, scene: Scene): Promise<Sighting> {
  const { arm, control, broken, limits } = scene;
  const seen: Notes = { records: [], fetched: [], unanswered: new Map(), fired: false, ownSeconds: 0 };
  const fire = (): void => {
    seen.fired = true;
  };
  const stop = new AbortController();
  const hang = (why: string): void => {
    seen.hung ??= why;
    stop.abort();
  };

  const send =
    broken && isModelFault(broken.fault)
      ? breakModelPath(stage.sendToModel, broken.fault, exchangesOf(control?.records ?? []), broken.seed, fire)
      : stage.sendToModel;
  const settings: GuardSettings =
    arm === "guarded" ? stage.guard : { ...stage.guard, mode: "observe", budget: undefined };
  const policy = onTheWire(
    createPolicy(settings, { send, record: (record) => seen.records.push(record), run: "trial" }),
    scene,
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
    broken?.target.place === "source" && !isModelFault(broken.fault) ? { ...broken, fault: broken.fault } : undefined;
  const answerTool = toolTraffic({ send: stage.send, mayWrite: stage.mayWrite, control, broken: atSource }, seen);
  const other: Intercepted = async (incoming, outgoing, origin) => {
    // An agent may start a tool before we have read the end of the reply that called it.
    if (calls.size > 0) await Promise.race([Promise.allSettled(calls), sleep(SETTLE_MS, undefined, { ref: false })]);
    await answerTool(incoming, outgoing, origin);
  };
  const front = await openFront(stage.routes, divertTools(handle, other, settings), { trust: stage.trust, other });
  // A slow model is not a hung agent, so the clock stands while a model call is under way.
  const clock = setInterval(() => {
    if (calls.size === 0) seen.ownSeconds += TICK_MS / 1000;
    if (seen.ownSeconds > limits.ownSeconds) hang(`It had not ended after ${Math.round(limits.ownSeconds)} seconds.`);
  }, TICK_MS);
  try {
    const signal = AbortSignal.any([stop.signal, stage.signal]);
    return Object.assign(seen, { delivery: await runOnce(stage.agent, { ...stage.env, ...front.env }, signal) });
  } finally {
    clearInterval(clock);
    await front.close();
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

function onTheWire(handle: Handler, { arm, broken }: Scene, onFire: () => void): Handler {
  if (arm !== "prompt" && broken?.target.place !== "wire") return handle;
  return tamper(handle, {
    systemLine: arm === "prompt" ? PROMPT_SENTENCE : undefined,
    resultFor({ tool, text }) {
      if (broken?.target.place !== "wire" || isModelFault(broken.fault) || tool !== broken.target.name)
        return undefined;
      onFire();
      return brokenText(broken.fault, text, broken.seed);
    },
  });
}
