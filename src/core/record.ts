import type { Exchange } from "./exchange.ts";
import { blocks, type Crash, type Finding, isError, isNotice } from "./finding.ts";

/** What became of one model call, or of one tool call through `mcp`. Apart from `exchange` and the findings' evidence and notices, it is all metadata. */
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
  /** The name that its token proves, else the `x-failloud-caller` header, else the script under `run`, else the user agent's product. */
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
  /** It was made in observe mode, so nothing was done about its findings. */
  observed?: boolean;
  /** Why the call failed or went unjudged, or why `enforce` would not have delivered its reply. */
  reason?: string;
  /** The code of the error that failloud itself answered with, such as `unknown-model`. */
  refusal?: string;
  /** What was found in the request. What was found in a reply is on its attempt. */
  findings: Finding[];
  /** The tool results that the model has not answered yet, and those of tools that the provider ran. Absent for none. */
  results?: ResultRecord[];
  /** The `round` that the results of this reply's calls will have. It is not stored with the call. */
  round?: string;
  /** How many tool results got a label for the first time. */
  labelled: number;
  /** How many notices the last reply got, or in observe mode would have got. Absent for none. */
  notices?: number;
  /** The answer is JSON with no prose, so its notice is only in a header. */
  hasUnseenNotice?: boolean;
  /** The reply was a final answer, and every step of its request was broken. */
  allBroken?: boolean;
  /** The upstreams that were passed over. One that `lacksDialect` does not speak the caller's. */
  skipped?: { upstream: string; model?: string; reason: string; lacksDialect?: boolean }[];
  attempts: Attempt[];
  crashes: Crash[];
  /** The request as the caller sent it, and the last reply. */
  exchange?: Exchange;
  /** The keys that travelled with this call, to blank out of what is stored. A function, so that no log prints them. */
  secrets?: () => string[];
}

/** `corrected` is a second answer from the same upstream, and `cancelled` a client that left. */
export type CallOutcome = "answered" | "corrected" | "fell-back" | "failed" | "unjudged" | "cancelled";

/** How one tool call ended. */
export interface ResultRecord {
  tool: string;
  /** A tool that brings bad news or finds nothing works. Of a `doubtful` result that is not known. */
  outcome: "good" | "bad-news" | "empty" | "doubtful" | "broken";
  /** That of its `tool-failure` finding. */
  kind?: string;
  /** Digests that are the same when it is sent again: of the reply that called for it, and of itself. */
  identity?: { round: string; key: string };
}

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

/** What `enforce` does about a finding. A reply that is `rejected` is broken, and one that is `stopped` a cover-up. */
export interface Intervention {
  action: "labelled" | "marked" | "stopped" | "rejected" | "refused";
  rule: string;
  tool?: string;
}

type Judged = Pick<CallRecord, "findings" | "attempts" | "results" | "notices" | "observed">;

/** What the guard did about a call, or in observe mode would have done, each thing once. The gravest comes first. */
export function interventionsOf({ findings, attempts, results = [], notices }: Judged): Intervention[] {
  const all = (action: Intervention["action"], found: Omit<Intervention, "action">[]): Intervention[] => [
    ...new Map(found.map(({ rule, tool }) => [`${rule} ${tool}`, { action, rule, tool }])).values(),
  ];
  if (findings.some(isError)) return all("refused", findings.filter(isError));
  const blocked = attempts.flatMap((attempt) => attempt.findings.filter(blocks));
  const isStop = ({ response }: Finding): boolean => response === "stop";
  const isRejection = (finding: Finding): boolean => !isStop(finding);
  const noticed = notices ? (attempts.at(-1)?.findings.filter(isNotice) ?? []) : [];
  const broken = findings.filter(
    ({ rule, tool }) =>
      rule === "tool-failure" && results.some((each) => each.tool === tool && each.outcome === "broken"),
  );
  return [
    ...all("stopped", blocked.filter(isStop)),
    ...all("rejected", blocked.filter(isRejection)),
    ...all("marked", noticed),
    ...all("labelled", broken),
  ];
}

/** Whether observe mode let something through that `enforce` would have kept back. */
export function wouldBlock(call: Judged): boolean {
  return call.observed === true && allFindings(call).some(blocks);
}
