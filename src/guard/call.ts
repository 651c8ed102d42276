import {
  type Attempt,
  allFindings,
  blocks,
  type CallRecord,
  describeCrash,
  type Finding,
  isNotice,
  type JsonObject,
  type ModelRequest,
  type ProbeRecord,
} from "../core/index.ts";
import {
  type Claim,
  type HeaderMap,
  type Incoming,
  type Outgoing,
  type Refusal,
  refuse,
  type Send,
} from "../http/index.ts";
import type { Dialect, Edit } from "../wire/index.ts";
import type { Judges } from "./judge-pool.ts";
import type { KeepAlive } from "./keep-alive.ts";
import type { Leeway } from "./leeway.ts";
import type { Ending, JudgedReply } from "./result.ts";
import type { Retries } from "./retry.ts";
import type { Route } from "./route-memory.ts";
import type { GuardSettings } from "./settings.ts";
import type { StoredHistory } from "./stored-history.ts";
import type { ToolsProbe } from "./tools-probe.ts";

/** One HTTP request that the policy has to answer. */
export interface HttpCall {
  readonly incoming: Incoming;
  readonly outgoing: Outgoing;
  /** Set when `outgoing` is that of a stream which may be held back. */
  readonly keepAlive?: KeepAlive;
  readonly send: Send;
  readonly claim: Claim;
  readonly judges: Judges;
  readonly settings: GuardSettings;
  readonly history: StoredHistory;
  /** Absent when the path is in none of them. */
  readonly dialect?: Dialect;
  /** When it arrived, in milliseconds since 1970. */
  readonly time: number;
  /** The keys that travel with it. */
  secrets(): string[];
}

/** A request body, in each of the forms that are needed. */
export interface ReadRequest {
  /** As it came. */
  readonly raw: Buffer;
  /** Decompressed. */
  readonly json: Buffer;
  /** Its bytes, and more for each JSON value. */
  readonly weight: number;
  readonly body: JsonObject;
  readonly request: ModelRequest;
}

/** A model call that has been read and judged, and may go upstream. */
export interface Call extends HttpCall, ReadRequest {
  readonly dialect: Dialect;
  /** What was found in the request. */
  readonly findings: Finding[];
  readonly crashes: CallRecord["crashes"];
  /** Labels and the date line: what every upstream's copy of the body gets. */
  readonly edits: Edit[];
  /** On the clock of `performance.now()`. */
  readonly deadline: number;
  readonly probe?: ToolsProbe;
  readonly recordProbe?: (record: ProbeRecord) => void;
  readonly leeway: Leeway;
  readonly route: Route;
  /** Absent when nothing may be sent again. */
  readonly retries?: Retries;
}

/** The part of a call's record that a step of the policy has found out. */
export type CallResult = Partial<CallRecord> & Ending;

export const STATUS_HINTS: Record<number, string> = {
  401: "Check the key that it was sent: its `key` in the config, or else the caller's.",
  403: "Check that the key it was sent may use this model: its `key` in the config, or else the caller's.",
  404: "Check the path in its URL, and the model's name.",
};

export function failedWithStatus(status: number): Ending {
  const reason = `The upstream answered with status ${status}. ${STATUS_HINTS[status] ?? ""}`;
  return { outcome: "failed", reason: reason.trim() };
}

export function failedWith({ summary, code }: Refusal): Ending {
  return { outcome: "failed", reason: summary, refusal: code };
}

/** Answers with an error of our own, unless the client has left. */
export function refuseCall(call: HttpCall, refusal: Refusal, headers = reportHeaders([], [])): Ending {
  if (call.incoming.signal.aborted) return cancel(call);
  refuse(call.outgoing, refusal, call.dialect, headers);
  return failedWith(refusal);
}

export function cancel({ outgoing }: HttpCall): Ending {
  outgoing.abort();
  return { outcome: "cancelled" };
}

/** Tells the caller what has been found so far, and who answered. */
export function reportHeaders(
  findings: Finding[],
  attempts: Attempt[],
  upstream = attempts.at(-1)?.upstream,
): HeaderMap {
  const found = new Set(allFindings({ findings, attempts }).map(({ rule, severity }) => `${rule}=${severity}`));
  return {
    "x-failloud-upstream": upstream,
    "x-failloud-attempts": String(attempts.length),
    "x-failloud-findings": [...found].join(", ") || undefined,
    "x-failloud-notices": countNotices(attempts)?.toString(),
  };
}

/** Why a call whose reply is delivered cannot count as checked. */
export function reasonUnjudged(call: Call, judged?: JudgedReply): string | undefined {
  const overBudget = [...call.crashes, ...(judged?.crashes ?? [])].find((crash) => crash.isOverBudget);
  return judged?.unjudged ?? (overBudget && describeCrash(overBudget));
}

/** Those of the last reply, if it was not kept back. Absent for none. */
export function countNotices(attempts: Attempt[]): number | undefined {
  const findings = attempts.at(-1)?.findings ?? [];
  return (!findings.some(blocks) && findings.filter(isNotice).length) || undefined;
}
