import { Refusal } from "../http/index.ts";
import { promptedTools } from "../judge/index.ts";
import type { Call } from "./call.ts";
import { nameOf, type Target } from "./upstream.ts";

/** What a scheduled probe last showed of an upstream's tools. */
export interface ToolsProof {
  works: boolean;
  /** When that probe began, in milliseconds since 1970. */
  time: number;
  message: string;
}

/** Must not throw or block: it is called on the request path. */
export type Canary = (upstream: string, model: string | undefined) => ToolsProof | undefined;

/** The chain without those that are known to lose this call's tools. A model that has none would only invent. */
export function withWorkingTools({ request, record }: Call, chain: Target[], canary: Canary): Target[] {
  if (promptedTools(request).length === 0) return chain;
  const working = chain.flatMap((target) => {
    const [upstream, model] = [nameOf(target), target.model ?? request.model];
    const proof = canary(upstream, model);
    if (proof?.works !== false) return [{ toolsProven: proof?.time, ...target }];
    const reason = `It failed the scheduled tools probe at ${new Date(proof.time).toISOString()}. ${proof.message}`;
    record.skipped = [...(record.skipped ?? []), { upstream, model, reason }];
    return [];
  });
  if (working.length > 0) return working;
  const [first] = record.skipped ?? [];
  const message = `Every upstream for this model is left out for calls with tools, until it passes again. The first is ${first?.upstream}. ${first?.reason}`;
  throw new Refusal(503, "no-working-upstream", message);
}
