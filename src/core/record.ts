import type { Api, Exchange } from "./exchange.ts";
import type { Finding } from "./finding.ts";

/** What became of one model call. Apart from `exchange` and the findings' evidence, it is all metadata. */
export interface CallRecord {
  /** When the call arrived, in milliseconds since 1970. */
  time: number;
  milliseconds: number;
  api?: Api;
  model?: string;
  run?: string;
  outcome: CallOutcome;
  /** Why the call failed or went unjudged. */
  reason?: string;
  /** What was found in the request. What was found in a reply is on its attempt. */
  findings: Finding[];
  /** How many tool results got a label for the first time. */
  labelled: number;
  attempts: Attempt[];
  /** Rules that threw. */
  crashes: string[];
  /** The request as the caller sent it, and the last reply. */
  exchange?: Exchange;
}

/** `corrected` is a second answer from the same upstream, and `cancelled` a client that left. */
export type CallOutcome = "answered" | "corrected" | "fell-back" | "failed" | "unjudged" | "cancelled";

export interface Attempt {
  /** The upstream's URL, without credentials. */
  upstream: string;
  status?: number;
  /** Why the connection failed. */
  transportError?: string;
  findings: Finding[];
}

/** Must not throw or block: it is called on the request path. */
export type Recorder = (record: CallRecord) => void;

export function allFindings({ findings, attempts }: Pick<CallRecord, "findings" | "attempts">): Finding[] {
  return [...findings, ...attempts.flatMap((attempt) => attempt.findings)];
}
