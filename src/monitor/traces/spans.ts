import { randomBytes } from "node:crypto";
import { type Attempt, blocks, type CallRecord, type Finding } from "../../core/index.ts";
import { displayName } from "../names.ts";

// The shapes are those of OTLP's JSON encoding: ids in hex, enums as numbers and 64-bit integers as strings.

type Attributes = Record<string, string | number | boolean | undefined>;

interface KeyValue {
  key: string;
  value: { stringValue: string } | { intValue: string } | { boolValue: boolean };
}

export interface Span {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  kind: number;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  attributes: KeyValue[];
  events: { timeUnixNano: string; name: string; attributes: KeyValue[] }[];
  status: { code?: number };
}

export interface TraceParent {
  traceId: string;
  spanId: string;
  isSampled: boolean;
}

/** Whether a trace is exported. */
export type Sampler = (traceId: string, parent?: TraceParent) => boolean;

const SERVER = 2;
const CLIENT = 3;
const ERROR = 2;
const MAX_EVENTS = 128;

// The conventions name the flavour of the API here. `server.address` says who really served it.
const PROVIDERS: Record<string, string> = {
  "openai-chat": "openai",
  "openai-responses": "openai",
  "anthropic-messages": "anthropic",
  "ollama-chat": "ollama",
  gemini: "gcp.gen_ai",
  "vertex-anthropic": "gcp.vertex_ai",
  "bedrock-converse": "aws.bedrock",
  "bedrock-anthropic": "aws.bedrock",
};

/** W3C Trace Context. A later version may add fields, and ids of all zeros are invalid. */
export function parseTraceparent(header = ""): TraceParent | undefined {
  const [, version, traceId = "", spanId = "", flags = "", more] =
    /^([\da-f]{2})-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(-.*)?$/.exec(header) ?? [];
  if (!version || version === "ff" || (version === "00" && more)) return undefined;
  return { traceId, spanId, isSampled: (Number.parseInt(flags, 16) & 1) === 1 };
}

/** A server span for the call, and under it a GenAI client span for each request to an upstream. */
export function spansOf(record: CallRecord, isSampled: Sampler): Span[] {
  const parent = parseTraceparent(record.traceparent);
  const traceId = parent?.traceId ?? randomBytes(16).toString("hex");
  if (!isSampled(traceId, parent)) return [];
  const { api, outcome } = record;
  const operation = api === "gemini" ? "generate_content" : "chat";

  const last = record.attempts.at(-1);
  const call = span({ traceId, parentSpanId: parent?.spanId, name: "failloud", kind: SERVER }, record, {
    "failloud.call.id": record.id,
    "failloud.outcome": outcome,
    "failloud.api": api,
    "failloud.model": record.model,
    "failloud.caller": record.caller,
    "failloud.run": record.run,
    "failloud.tools_sent": record.toolsSent,
    "failloud.stream": record.stream,
    "error.type": outcome === "failed" ? (record.refusal ?? (last && errorOf(last)) ?? "_OTHER") : undefined,
  });
  const attempts = record.attempts.map((attempt) => {
    const { hostname, port, protocol } = new URL(attempt.upstream);
    const name = api ? `${operation} ${displayName(attempt.model ?? "")}`.trim() : "POST";
    return span({ traceId, parentSpanId: call.spanId, name, kind: CLIENT }, attempt, {
      "gen_ai.operation.name": api && operation,
      "gen_ai.provider.name": api && (PROVIDERS[api] ?? api),
      "gen_ai.request.model": attempt.model,
      "gen_ai.usage.input_tokens": attempt.inputTokens,
      "gen_ai.usage.output_tokens": attempt.outputTokens,
      "server.address": hostname.replace(/^\[|\]$/g, ""),
      "server.port": Number(port) || (protocol === "https:" ? 443 : 80),
      "http.response.status_code": attempt.status,
      "failloud.fallback": attempt.isFallback,
      "error.type": errorOf(attempt),
    });
  });
  return [call, ...attempts];
}

export function keyValues(attributes: Attributes): KeyValue[] {
  return Object.entries(attributes).flatMap(([key, value]): KeyValue[] => {
    if (typeof value === "string") return [{ key, value: { stringValue: displayName(value) } }];
    if (typeof value === "boolean") return [{ key, value: { boolValue: value } }];
    // An upstream may send any number as a count, and one bad value would spoil the whole batch.
    return Number.isSafeInteger(value) ? [{ key, value: { intValue: String(value) } }] : [];
  });
}

function span(
  place: Pick<Span, "traceId" | "parentSpanId" | "name" | "kind">,
  { time, milliseconds, findings }: { time: number; milliseconds: number; findings: Finding[] },
  attributes: Attributes,
): Span {
  const end = nanoseconds(time + milliseconds);
  return {
    ...place,
    spanId: randomBytes(8).toString("hex"),
    startTimeUnixNano: nanoseconds(time),
    endTimeUnixNano: end,
    attributes: keyValues(attributes),
    events: findings.slice(-MAX_EVENTS).map(({ rule, severity, kind, tool }) => ({
      timeUnixNano: end,
      name: "failloud.finding",
      attributes: keyValues({
        "failloud.rule": rule,
        "failloud.severity": severity,
        "failloud.kind": kind,
        "gen_ai.tool.name": tool,
      }),
    })),
    status: attributes["error.type"] ? { code: ERROR } : {},
  };
}

function errorOf({ transportError, status = 0, findings }: Attempt): string | undefined {
  if (transportError) return "transport";
  return status >= 400 ? String(status) : findings.find(blocks)?.rule;
}

function nanoseconds(milliseconds: number): string {
  return `${Math.round(milliseconds * 1000)}000`;
}
