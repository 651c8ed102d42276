import type { Exchange } from "./exchange.ts";
import type { Crash, Finding } from "./finding.ts";

/** What became of one model call. Apart from `exchange` and the findings' evidence and notices, it is all metadata. */
export interface CallRecord {
  id: string;
  /** When the call arrived, in milliseconds since 1970. */
  time: number;
  milliseconds: number;
  /** The method and path of a request that is no model call, but was to go on a key of the config. */
  endpoint?: string;
  api?: string;
  model?: string;
  run?: string;
  /** The `x-failloud-caller` header, else the script under `run`, else the user agent's product. */
  caller?: string;
  /** The caller's W3C trace context, as it came. */
  traceparent?: string;
  /** How many tools the request offered. Absent, like `stream`, when the request could not be read. */
  toolsSent?: number;
  stream?: boolean;
  /** Summed over the attempts whose replies counted them. */
  inputTokens?: number;
  outputTokens?: number;
  outcome: CallOutcome;
  /** Why the call failed or went unjudged. */
  reason?: string;
  /** The code of the error that failloud itself answered with, such as `unknown-model`. */
  refusal?: string;
  /** What was found in the request. What was found in a reply is on its attempt. */
  findings: Finding[];
  /** How many tool results got a label for the first time. */
  labelled: number;
  /** How many notices the last reply got, or in observe mode would have got. Absent for none. */
  notices?: number;
  /** The answer is JSON with no prose, so its notice is only in a header. */
  hasUnseenNotice?: boolean;
  /** The reply was a final answer, and every step of its request was broken. */
  allBroken?: boolean;
  /** The upstreams that the canary left out of this call's chain. */
  skipped?: { upstream: string; model?: string; reason: string }[];
  attempts: Attempt[];
  crashes: Crash[];
  /** The request as the caller sent it, and the last reply. */
  exchange?: Exchange;
  /** The keys that travelled with this call, to blank out of what is stored. A function, so that no log prints them. */
  secrets?: () => string[];
}

/** `corrected` is a second answer from the same upstream, and `cancelled` a client that left. */
export type CallOutcome = "answered" | "corrected" | "fell-back" | "failed" | "unjudged" | "cancelled";

export interface Attempt {
  /** The upstream's URL, without credentials. */
  upstream: string;
  /** The model name that this upstream was sent. */
  model?: string;
  /** It is not the first upstream of its chain. */
  isFallback: boolean;
  /** When it began, in milliseconds since 1970. */
  time: number;
  milliseconds: number;
  status?: number;
  /** Why the connection failed. */
  transportError?: string;
  /** The names of the tools that the reply called. Absent when no reply was read. */
  toolCalls?: string[];
  inputTokens?: number;
  outputTokens?: number;
  findings: Finding[];
}

/** One request of the tools probe. `model` is the caller's name for it. */
export type ProbeRecord = Pick<Attempt, "upstream" | "model" | "status" | "inputTokens" | "outputTokens">;

/** Must not throw or block: it is called on the request path. */
export type Recorder = (record: CallRecord) => void;

export function allFindings({ findings, attempts }: Pick<CallRecord, "findings" | "attempts">): Finding[] {
  return findings.concat(...attempts.map((attempt) => attempt.findings));
}
