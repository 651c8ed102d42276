import { messageOf, type Recorder, type Shared } from "../core/index.ts";
import { type Incoming, type Outgoing, Refusal, refuse, type Send, type UpstreamRequest } from "../http/index.ts";
import { type Dialect, dialectOf, withoutQuery } from "../wire/index.ts";
import { type Call, type Ending, type Passage, reportHeaders } from "./call.ts";
import { type Canary, withWorkingTools } from "./canary.ts";
import { tryChain } from "./chain.ts";
import { observe } from "./observe.ts";
import { prepare } from "./prepare.ts";
import { readRequest } from "./read-request.ts";
import { closeRecord, openRecord, type RecordDefaults, secretsOf } from "./records.ts";
import { refusalOfRequest } from "./refusals.ts";
import { relay } from "./relay.ts";
import { chainFor, relayTarget } from "./route.ts";
import { RunBudgets } from "./run-budgets.ts";
import type { GuardSettings } from "./settings.ts";
import { ToolsProbe } from "./tools-probe.ts";
import { headersFor, type Upstream, urlFor } from "./upstream.ts";

/** Model calls in dialects that we do not read. They must not pass for checked. */
const OTHER_MODEL_CALL = /\/completions$|\/api\/generate$|\/interactions$|\/(?:converse|invoke)(?:-[\w-]+)?$/;

/** Answers one request. `primary` is where it would have gone without us, when that is known. It never rejects. */
export type Handler = (incoming: Incoming, outgoing: Outgoing, primary: Upstream | undefined) => Promise<void>;

export interface PolicyOptions extends RecordDefaults {
  send: Send;
  record: Recorder;
  /** Makes ceilings and the probe's verdicts hold across replicas. */
  shared?: Shared;
  /** Takes upstreams that failed a scheduled probe out of the chain, for calls with tools. */
  canary?: Canary;
}

/** A model call takes one way: read, label failed tool results, send, judge, relay or try the next, record. */
export function createPolicy(settings: GuardSettings, options: PolicyOptions): Handler {
  const isObserving = settings.mode === "observe";
  const probes = settings.toolsProbe && !isObserving && settings.rules?.["tools-dropped"] !== "off";
  const probe = probes ? new ToolsProbe(options.shared) : undefined;
  const budgets = settings.budget && new RunBudgets(settings.budget, options.shared);

  async function guard(passage: Passage, dialect: Dialect, primary: Upstream | undefined): Promise<Ending> {
    const { record } = passage;
    const read = await readRequest(passage.incoming, dialect);
    if (Buffer.isBuffer(read)) {
      return relayUnjudged(passage, primary, read, `The body is not a request of the ${dialect.api} API.`);
    }
    const { request } = read;
    record.model = request.model;
    record.toolsSent = request.tools?.length ?? 0;
    record.stream = request.stream;
    record.exchange = { request, time: record.time };
    const chain = chainFor(settings, primary, dialect.api, request.model);

    const left = budgets && record.run !== undefined ? await budgets.spend(record.run) : Infinity;
    const seconds = Math.min(settings.timeouts.deadline, typeof left === "number" ? left : 0);
    const call: Call = { dialect, probe, edits: [], deadline: performance.now() + seconds * 1000, ...passage, ...read };
    prepare(call);
    if (typeof left !== "number") {
      record.findings.push(left);
      if (!isObserving) throw refusalOfRequest(left);
    }
    if (isObserving && chain[0]) return observe(call, chain[0]);
    return tryChain(call, options.canary ? withWorkingTools(call, chain, options.canary) : chain);
  }

  return async (incoming, outgoing, primary) => {
    const started = performance.now();
    const isPost = incoming.method === "POST";
    const dialect = dialectOf(incoming);
    const record = openRecord(incoming, dialect?.api, options);
    let secrets: string[] | undefined;
    record.secrets = () => (secrets ??= secretsOf(incoming, primary, settings));
    const passage = { incoming, outgoing, send: options.send, settings, record };
    const isModelCall = dialect || (isPost && OTHER_MODEL_CALL.test(withoutQuery(incoming.path)));
    const ending = await (dialect
      ? guard(passage, dialect, primary)
      : relayUnjudged(passage, primary, incoming.body, "The call is in none of the five dialects.")
    ).catch((error: unknown) => fail(passage, dialect, error));
    if (isModelCall) options.record(closeRecord(record, ending, Math.round(performance.now() - started)));
  };
}

async function relayUnjudged(
  passage: Passage,
  primary: Upstream | undefined,
  body: UpstreamRequest["body"],
  reason: string,
): Promise<Ending> {
  const { incoming, settings, record } = passage;
  const target = relayTarget(settings, primary);
  const headers = headersFor(target, incoming.headers, record.api);
  await relay(passage, target, { url: urlFor(target, incoming.path), method: incoming.method, headers, body });
  return { outcome: "unjudged", reason };
}

function fail({ incoming, outgoing, record }: Passage, dialect: Dialect | undefined, error: unknown): Ending {
  if (incoming.signal.aborted) {
    outgoing.abort();
    return { outcome: "cancelled" };
  }
  const refusal =
    error instanceof Refusal
      ? error
      : new Refusal(500, "internal-error", `${messageOf(error)}. Please report this bug.`);
  refuse(outgoing, refusal, dialect, reportHeaders(record));
  return { outcome: "failed", reason: refusal.summary, refusal: refusal.code };
}
