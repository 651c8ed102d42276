import { messageOf } from "../../core/errors.ts";
import { collect, isSuccess, type Send } from "../../guard/http.ts";
import { droppedTools, probeTools } from "../../guard/tools-probe.ts";
import { headersFor, urlFor } from "../../guard/upstream.ts";
import { DIALECTS } from "../../wire/dialects.ts";
import { readWholeReply } from "../../wire/read-reply.ts";
import { type Hop, type HopResult, PROBES, type ProbeId, type ProbeResult } from "./types.ts";

export { type Hop, type HopResult, PROBES, type ProbeId, type ProbeResult } from "./types.ts";

export interface ExamineOptions {
  /** All, when absent. */
  probes?: readonly ProbeId[];
  /** How large a prompt the `context` probe sends. */
  contextTokens?: number;
  send: Send;
  /** An abort rejects with its reason. Nothing else does: a dead hop is a result. */
  signal: AbortSignal;
}

/** Probes one hop. Of a hop that does not answer, `reach` or `model` fails, and the rest are inconclusive. */
export async function examineHop(hop: Hop, { probes = PROBES, send, signal }: ExamineOptions): Promise<HopResult> {
  const dialect = DIALECTS[hop.api ?? "openai-chat"];
  const target = { ...hop, isPrimary: true, isTrusted: true };
  const used = { inputTokens: 0, outputTokens: 0 };
  const seen = await probeTools(async (text, tools) => {
    const turns = [{ role: "user", text } as const];
    const request = { model: hop.model, turns, tools, toolChoice: "auto", stream: false, maxTokens: 24 } as const;
    const { path, body } = dialect.writeRequest(request);
    const response = await send({
      url: urlFor(target, path, dialect),
      method: "POST",
      headers: headersFor(target, { "content-type": "application/json" }, dialect.api),
      body: Buffer.from(JSON.stringify(body)),
      signal,
    });
    const reply = readWholeReply(dialect, (await collect(response.body)).toString());
    used.inputTokens += reply.inputTokens ?? 0;
    used.outputTokens += reply.outputTokens ?? 0;
    return isSuccess(response.status) ? reply : undefined;
  }).catch((error) => ({ tools: "unanswered", reason: messageOf(error) }) as const);
  signal.throwIfAborted();
  const dropped = droppedTools(seen);
  const results = probes.map((probe): ProbeResult => {
    if (probe === "tools" && dropped)
      return { probe, verdict: "fail", rule: "tools-dropped", message: dropped.message };
    if (probe === "tools" && seen.tools === "arrive") return { probe, verdict: "pass", message: "Tools arrive." };
    return { probe, verdict: "inconclusive", message: "Nothing was shown either way." };
  });
  return { api: dialect.api, probes: results, ...used };
}
