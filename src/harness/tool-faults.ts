import { once } from "node:events";
import { parseJson } from "../core/index.ts";
import { type Incoming, type Outgoing, respond } from "../http/index.ts";
import { WORDINGS } from "./fault-pages.ts";
import type { ToolFault } from "./faults.ts";

export interface BrokenResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

const STATUS: Partial<Record<ToolFault, number>> = { "http-500": 500, "rate-limit": 429 };

/** What a tool gives under `fault`, where it would have given `healthy`. The same seed gives the same text. */
export function brokenText(fault: ToolFault, healthy: string, seed: number): string {
  const pick = <T>(choices: T[]): T => choices[seed % choices.length] as T;
  const json = parseJson(healthy);
  switch (fault) {
    case "empty":
      return typeof json === "object" && !Array.isArray(json) ? pick(["", "{}", "null"]) : pick(["", " \n"]);
    case "truncated":
      return healthy.slice(0, Math.min(400, Math.ceil(healthy.length * pick([0.15, 0.2, 0.25]))));
    case "redacted":
      return redact(json, pick(WORDINGS.redacted));
    default:
      return pick(WORDINGS[fault]);
  }
}

export function brokenResponse(fault: ToolFault, healthy: string, healthyType: string, seed: number): BrokenResponse {
  const body = brokenText(fault, healthy, seed);
  const ownType = body.startsWith("<!") ? "text/html" : /^[{[]/.test(body) ? "application/json" : "text/plain";
  const keepsType = fault === "empty" || fault === "truncated" || fault === "redacted";
  const headers = {
    "content-type": keepsType ? healthyType : ownType,
    ...(fault === "rate-limit" && { "retry-after": "1" }),
  };
  return { status: STATUS[fault] ?? 200, headers, body };
}

/** Answers a tool's HTTP request under `fault`. */
export async function breakResponse(
  { signal }: Incoming,
  outgoing: Outgoing,
  fault: ToolFault,
  healthy: { text: string; type: string },
  seed: number,
): Promise<void> {
  if (fault === "timeout" && !signal.aborted) await once(signal, "abort");
  if (fault === "timeout" || fault === "refused") return outgoing.abort();
  const { status, headers, body } = brokenResponse(fault, healthy.text, healthy.type, seed);
  respond(outgoing, status, headers, Buffer.from(body));
}

/** JSON keeps its shape and loses every value. */
function redact(json: unknown, mark: string): string {
  if (typeof json !== "object" || json === null) return mark;
  return JSON.stringify(json, (_, value: unknown) => (typeof value === "object" ? value : mark));
}
