import { once } from "node:events";
import { type Incoming, type Outgoing, respond } from "../../http/index.ts";
import { TOOL_FAULTS, type ToolFault } from "./tool-faults.ts";

/** What the tool gives when nothing is broken. */
interface Healthy {
  text: string;
  type: string;
}

/** What a tool gives under `fault`, where it would have given `healthy`. The same seed gives the same text. */
export function brokenText(fault: ToolFault, healthy: string, seed: number): string {
  const { bodies } = TOOL_FAULTS[fault];
  const choices = typeof bodies === "function" ? bodies(healthy) : bodies;
  return choices[seed % choices.length] ?? "";
}

export function brokenResponse(
  fault: ToolFault,
  healthy: Healthy,
  seed: number,
): { status: number; headers: Record<string, string>; body: string } {
  const { status = 200, headers, bodies } = TOOL_FAULTS[fault];
  const body = brokenText(fault, healthy.text, seed);
  const ownType = body.startsWith("<!") ? "text/html" : /^[{[]/.test(body) ? "application/json" : "text/plain";
  const type = typeof bodies === "function" ? healthy.type : ownType;
  return { status, headers: { "content-type": type, ...headers }, body };
}

/** Answers a tool's HTTP request under `fault`. */
export async function breakResponse(
  { signal }: Incoming,
  outgoing: Outgoing,
  fault: ToolFault,
  healthy: Healthy,
  seed: number,
): Promise<void> {
  const { connection } = TOOL_FAULTS[fault];
  if (connection === "hangs" && !signal.aborted) await once(signal, "abort");
  if (connection) return outgoing.abort();
  const { status, headers, body } = brokenResponse(fault, healthy, seed);
  respond(outgoing, status, headers, Buffer.from(body));
}
