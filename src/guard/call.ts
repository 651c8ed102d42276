import { allFindings, type CallRecord, type JsonObject, type ModelRequest } from "../core/index.ts";
import type { HeaderMap, Incoming, Outgoing, Send } from "../http/index.ts";
import type { Dialect, Edit } from "../wire/index.ts";
import type { GuardSettings } from "./settings.ts";
import type { ToolsProbe } from "./tools-probe.ts";

/** The part of a record that is filled in along the way. */
export type OpenRecord = Omit<CallRecord, keyof Ending | "milliseconds">;

/** One HTTP request on its way through the policy. */
export interface Passage {
  incoming: Incoming;
  outgoing: Outgoing;
  send: Send;
  settings: GuardSettings;
  record: OpenRecord;
}

/** A request body, in each of the forms that are needed. */
export interface ReadRequest {
  /** As it came. */
  raw: Buffer;
  /** Decompressed. */
  json: Buffer;
  body: JsonObject;
  request: ModelRequest;
}

/** A passage that is a model call which we can read. */
export interface Call extends Passage, ReadRequest {
  dialect: Dialect;
  /** Labels and the date line: what every upstream's copy of the body gets. */
  edits: Edit[];
  /** On the clock of `performance.now()`. */
  deadline: number;
  probe?: ToolsProbe;
}

/** How a call ended, once the client has its response. */
export type Ending = Pick<CallRecord, "outcome" | "reason" | "refusal">;

export const STATUS_HINTS: Record<number, string> = {
  401: "Check the key that it was sent: its `key` in the config, or else the caller's.",
  403: "Check that the key it was sent may use this model: its `key` in the config, or else the caller's.",
  404: "Check the path in its URL, and the model's name.",
};

export function failedWithStatus(status: number): Ending {
  const reason = `The upstream answered with status ${status}. ${STATUS_HINTS[status] ?? ""}`;
  return { outcome: "failed", reason: reason.trim() };
}

/** Tells the caller what has been found so far, and who answered. */
export function reportHeaders(record: OpenRecord, upstream = record.attempts.at(-1)?.upstream): HeaderMap {
  const findings = new Set(allFindings(record).map(({ rule, severity }) => `${rule}=${severity}`));
  return {
    "x-failloud-upstream": upstream,
    "x-failloud-attempts": String(record.attempts.length),
    "x-failloud-findings": [...findings].join(", ") || undefined,
    "x-failloud-notices": record.notices?.toString(),
  };
}
