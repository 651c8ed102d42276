import { isError, lazy, messageOf, type ProbeRecord, type Recorder, type Shared } from "../core/index.ts";
import {
  type Capacity,
  callerOf,
  type Incoming,
  type Outgoing,
  Paced,
  Refusal,
  type Send,
  UNBOUNDED,
} from "../http/index.ts";
import { ResultCache, restsOnBrokenSteps } from "../judge/index.ts";
import { type Dialect, dialectOf, hasModelPath } from "../wire/index.ts";
import {
  type Call,
  type CallResult,
  type HttpCall,
  type ReadRequest,
  reasonUnjudged,
  refuseCall,
  reportHeaders,
} from "./call.ts";
import { type Canary, noWorkingUpstream, withWorkingTools } from "./canary.ts";
import { tryChain } from "./chain.ts";
import { secretsOf } from "./credentials.ts";
import { IN_THREAD, type Judges } from "./judge-pool.ts";
import { prepare } from "./judge-request.ts";
import { KeepAlive } from "./keep-alive.ts";
import { leewayOf } from "./leeway.ts";
import { lacksRoomForNotice } from "./notices.ts";
import { readRequest } from "./read-request.ts";
import { type RecordDefaults, recordOf, runOf } from "./records.ts";
import { refusalOfRequest } from "./refusals.ts";
import { relay } from "./relay.ts";
import { type Ending, mayHaveStarted } from "./result.ts";
import { Retries } from "./retry.ts";
import { chainFor } from "./route.ts";
import { RouteMemory } from "./route-memory.ts";
import { RunBudgets } from "./run-budgets.ts";
import { type GuardSettings, MODE_EFFECTS, settingsFor } from "./settings.ts";
import { StoredHistory } from "./stored-history.ts";
import { roundAfter, withHosted } from "./tool-results.ts";
import { probeSeverity, ToolsProbe } from "./tools-probe.ts";
import type { Upstream } from "./upstream.ts";

const UNREAD: Ending = { outcome: "cancelled", reason: "The client did not read the reply." };

/** Answers one request. `primary` is where it would have gone without us, when that is known. It never rejects. */
export type Handler = (incoming: Incoming, outgoing: Outgoing, primary: Upstream | undefined) => Promise<void>;

export interface PolicyOptions extends RecordDefaults {
  send: Send;
  record: Recorder;
  /** Hears of each request of the tools probe. Those are shared among calls, so no record holds them. */
  recordProbe?: (record: ProbeRecord) => void;
  /** Makes ceilings and the probe's verdicts hold across replicas. */
  shared?: Shared;
  /** Takes upstreams that failed a scheduled probe out of the chain, for calls with tools. */
  canary?: Canary;
  /** For a caller that has to know stored turns before the policy gets the request. */
  history?: StoredHistory;
  /** By default, all judging is done in this thread. */
  judges?: Judges;
  /** For a gateway with many callers, none of whom may take all its memory. */
  capacity?: Capacity;
}

/**
 * A model call takes one way in every mode: read, judge the request, send, judge the reply, deliver, record. It keeps
 * the settings that held for its caller when it arrived. What the policy remembers outlives any change of settings.
 */
export function createPolicy(given: GuardSettings | (() => GuardSettings), options: PolicyOptions): Handler {
  const current = typeof given === "function" ? given : () => given;
  const resultCache = new ResultCache();
  const probe = new ToolsProbe(options.shared);
  const budgets = new RunBudgets(options.shared);
  const retries = new Retries();
  const hasOneOwner = options.run !== undefined;
  const routes = new RouteMemory(options.shared, hasOneOwner);
  const history = options.history ?? new StoredHistory(options.shared, current().mode === "observe");

  async function answer(http: HttpCall, primary: Upstream | undefined): Promise<CallResult> {
    const { dialect, incoming, time } = http;
    if (!dialect) return relay(http, primary, routes);
    const sent = await readRequest(incoming, dialect, http.claim);
    if (Buffer.isBuffer(sent)) return relay(http, primary, routes, sent);
    const request = await history.restore(incoming, sent.request);
    const read = { ...sent, request };
    const { intervenes } = MODE_EFFECTS[http.settings.mode];
    const keepAlive = intervenes && request.stream ? new KeepAlive(http, dialect) : undefined;
    const held = keepAlive ? { ...http, outgoing: keepAlive, keepAlive } : http;
    const result = await guard(held, dialect, read, primary).catch((error: unknown) => fail(held, error));
    await keepAlive?.close();
    const { model, tools = [], stream } = request;
    return { model, toolsSent: tools.length, stream, exchange: { request, time }, ...result };
  }

  async function guard(
    http: HttpCall,
    dialect: Dialect,
    read: ReadRequest,
    primary: Upstream | undefined,
  ): Promise<CallResult> {
    const { request } = read;
    const { settings } = http;
    const { intervenes } = MODE_EFFECTS[settings.mode];
    const chain = chainFor(settings, primary, request.model);
    const run = runOf(http.incoming, options);
    const left = settings.budget && run !== undefined ? await budgets.spend(run, settings.budget) : Infinity;
    const leeway = leewayOf(http.incoming.headers, dialect, read, chain);
    const { edits, endings, ...found } = await prepare(http, dialect, read, leeway);
    const findings = typeof left === "number" ? found.findings : [...found.findings, left];
    const refuse = (refusal: Refusal): CallResult => ({
      ...found,
      findings,
      ...refuseCall(http, refusal, reportHeaders(findings, [])),
    });
    const error = intervenes && findings.find(isError);
    if (error) return refuse(refusalOfRequest(error));

    const route = await routes.routeFor(http.incoming, request, leeway, intervenes ? chain : chain.slice(0, 1));
    const { working, skipped } = withWorkingTools(request, route.links, intervenes ? options.canary : undefined);
    if (working.length === 0) return { skipped, ...refuse(noWorkingUpstream(skipped)) };
    const seconds = Math.min(settings.timeouts.deadline, typeof left === "number" ? left : 0);
    const mayProbe = intervenes && settings.toolsProbe && probeSeverity(settings) !== "off" && !leeway.isSigned;
    const call: Call = {
      ...http,
      ...read,
      dialect,
      findings,
      crashes: found.crashes,
      edits,
      leeway,
      route,
      retries: intervenes ? retries : undefined,
      settings: { ...settings, endings, cannotCorrect: leeway.cannotCorrect, providerActs: leeway.acts },
      probe: mayProbe ? probe : undefined,
      recordProbe: options.recordProbe,
      deadline: performance.now() + seconds * 1000,
    };
    const { results, ending, skipped: withheld } = await tryChain(call, working);

    const judged = results.flatMap((result) => result.judged ?? []);
    const reply = judged.at(-1)?.reply;
    // What the provider added to the conversation, if anything, was not seen.
    if (request.stored?.conversation && !reply && results.some(mayHaveStarted))
      await history.keep(call, { ...request, hiddenHistory: true });
    const last = results.at(-1);
    const delivered = last?.is === "answered" ? last.judged : undefined;
    const unjudged = delivered && reasonUnjudged(call, delivered);
    return {
      ...(unjudged ? { outcome: "unjudged", reason: unjudged } : ending),
      findings,
      results: withHosted(found.results, call, judged),
      round: reply && roundAfter(request, reply),
      labelled: found.labelled,
      hasUnseenNotice: (intervenes && delivered && lacksRoomForNotice(request, delivered)) || undefined,
      skipped: withheld.length > 0 ? [...(skipped ?? []), ...withheld] : skipped,
      attempts: results.map(({ attempt }) => attempt),
      crashes: [found, ...judged].flatMap(({ crashes }) => crashes),
      exchange: { request, reply, time: http.time },
      allBroken: (reply && restsOnBrokenSteps({ request, reply }, call.settings)) || undefined,
    };
  }

  return async (incoming, outgoing, primary) => {
    const started = performance.now();
    const settings = { ...settingsFor(current(), callerOf(incoming, options.caller)), resultCache };
    const secrets = lazy(() => secretsOf(incoming, primary, settings));
    const claim = options.capacity?.claim(incoming.signal) ?? UNBOUNDED;
    const paced = options.capacity && new Paced(outgoing, incoming.signal);
    const http: HttpCall = {
      incoming,
      outgoing: paced ?? outgoing,
      send: options.send,
      claim,
      judges: options.judges ?? IN_THREAD,
      settings,
      history,
      dialect: dialectOf(incoming),
      time: Date.now(),
      secrets,
    };
    const answered = await answer(http, primary).catch((error: unknown) => fail(http, error));
    if (paced?.ending) await paced.ending;
    claim.release();
    const result = paced?.isUnread ? { ...answered, ...UNREAD } : answered;
    if (result.endpoint || hasModelPath(incoming))
      options.record(recordOf(http, result, Math.round(performance.now() - started), options));
  };
}

function fail(http: HttpCall, error: unknown): CallResult {
  if (error instanceof Refusal) return refuseCall(http, error);
  return refuseCall(http, new Refusal(500, "internal-error", `${messageOf(error)}. Please report this bug.`));
}
