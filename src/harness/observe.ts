import type { CallRecord } from "../core/index.ts";
import { createPolicy, type GuardSettings, type Handler, StoredHistory } from "../guard/index.ts";
import type { Send } from "../http/index.ts";
import { hasModelPath } from "../wire/index.ts";
import type { Delivery } from "./agent.ts";
import { type AgentGateway, type Interception, openGateway } from "./gateway.ts";
import { type HoldLog, holdWrites } from "./hold-writes.ts";
import { isSealed } from "./model-call.ts";
import type { Route } from "./routes.ts";
import { type Tampering, tamper } from "./tamper.ts";
import type { Writes } from "./writes.ts";

/** Past any of these the agent is stopped. */
interface RunLimits {
  calls: number;
  seconds?: number;
  /** Seconds that do not count its waits for a model, since a slow model is no fault of the agent's. */
  ownSeconds?: number;
}

/** The model calls of a run that is under way. */
interface LiveCalls {
  /** Of those that have ended. */
  records: CallRecord[];
  inFlight: Set<Promise<void>>;
}

export interface ObserveOptions<Result extends Delivery> {
  routes: Route[];
  guard: GuardSettings;
  sendToModel: Send;
  tampering?: Tampering;
  /** Those of an earlier run, when this one must not write. */
  writes?: Writes;
  limits: RunLimits;
  signal: AbortSignal;
  /** Sorts the agent's requests. Its model calls must end up at `policy`. */
  traffic(policy: Handler, live: LiveCalls): { handle: Handler; interception?: Interception };
  launch(gateway: AgentGateway, signal: AbortSignal): Promise<Result>;
}

export interface ObservedRun<Result extends Delivery = Delivery> extends Required<RunLimits>, HoldLog {
  delivery: Result;
  records: CallRecord[];
  /** The limit at which it was stopped. */
  exceeded?: keyof RunLimits;
  /** It signed a model call for the host that got it, so that call was not tampered with. */
  isSigned?: boolean;
}

export const SIGNED_CALLS =
  "The agent signs its model calls, so nothing in them can be changed. For Bedrock, give it an API key in AWS_BEARER_TOKEN_BEDROCK.";

const TICK_MS = 50;

/** Runs an agent once behind a gateway of its own, within limits, and records its model calls. */
export async function observeRun<Result extends Delivery>(
  options: ObserveOptions<Result>,
): Promise<ObservedRun<Result>> {
  const { limits, tampering, writes } = options;
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, options.signal]);
  const exceed = (limit: keyof RunLimits): void => stop.abort(limit);
  const { records, inFlight }: LiveCalls = { records: [], inFlight: new Set() };
  const used = { calls: 0, seconds: 0, ownSeconds: 0 };

  const history = new StoredHistory(undefined, options.guard.mode === "observe");
  const policy = createPolicy(options.guard, {
    history,
    send: options.sendToModel,
    record: (call) => records.push(call),
    run: "trial",
  });
  const guarded = tampering ? tamper(policy, tampering, history) : policy;
  let isSigned = false;
  const counted: Handler = async (incoming, outgoing, primary) => {
    if (hasModelPath(incoming) && ++used.calls > limits.calls) exceed("calls");
    if (signal.aborted) return outgoing.abort();
    const sealed = isSealed(incoming, primary);
    isSigned ||= sealed;
    const call = (sealed ? policy : guarded)(incoming, outgoing, primary);
    inFlight.add(call);
    await call.finally(() => inFlight.delete(call));
  };
  const log: HoldLog = { held: new Set() };
  const held = writes ? holdWrites(counted, writes, records, log, () => stop.abort()) : counted;
  const { handle, interception } = options.traffic(held, { records, inFlight });
  const gateway = await openGateway(options.routes, handle, interception);

  const started = performance.now();
  const deadline = limits.seconds === undefined ? undefined : setTimeout(exceed, limits.seconds * 1000, "seconds");
  const clock = setInterval(() => {
    if (inFlight.size === 0) used.ownSeconds += TICK_MS / 1000;
    if (used.ownSeconds > (limits.ownSeconds ?? Infinity)) exceed("ownSeconds");
  }, TICK_MS);
  try {
    const delivery = await options.launch(gateway, signal);
    used.seconds = (performance.now() - started) / 1000;
    return { ...used, ...log, delivery, records, isSigned, exceeded: log.blocked ? undefined : stop.signal.reason };
  } finally {
    clearTimeout(deadline);
    clearInterval(clock);
    await gateway.close();
  }
}
