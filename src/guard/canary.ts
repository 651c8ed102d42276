import type { CallRecord, ModelRequest } from "../core/index.ts";
import { Refusal } from "../http/index.ts";
import { promptedTools } from "../judge/index.ts";
import { type ChainLink, nameOf } from "./upstream.ts";

/** What a scheduled probe last showed of an upstream's tools. */
export interface ToolsProof {
  works: boolean;
  /** When that probe began, in milliseconds since 1970. */
  time: number;
  message: string;
}

/** Must not throw or block: it is called on the request path. */
export type Canary = (upstream: string, model: string | undefined) => ToolsProof | undefined;

export type Skipped = NonNullable<CallRecord["skipped"]>;

/** Leaves out those that are known to lose this call's tools. A model that has none would only invent. */
export function withWorkingTools(
  request: ModelRequest,
  chain: ChainLink[],
  canary?: Canary,
): { working: ChainLink[]; skipped?: Skipped } {
  if (!canary || promptedTools(request).length === 0) return { working: chain };
  const working: ChainLink[] = [];
  const skipped: Skipped = [];
  for (const target of chain) {
    const [upstream, model] = [nameOf(target), target.model ?? request.model];
    const proof = canary(upstream, model);
    if (proof?.works === false) {
      const reason = `It failed the scheduled tools probe at ${new Date(proof.time).toISOString()}. ${proof.message}`;
      skipped.push({ upstream, model, reason });
    } else working.push({ toolsProven: proof?.time, ...target });
  }
  return { working, skipped: skipped.length > 0 ? skipped : undefined };
}

export function noWorkingUpstream([first]: Skipped = []): Refusal {
  const message = `Every upstream for this model is left out for calls with tools, until it passes again. The first is ${first?.upstream}. ${first?.reason}`;
  return new Refusal(503, "no-working-upstream", message);
}
