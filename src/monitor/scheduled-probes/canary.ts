import { type Canary, nameOf, type ToolsProof } from "../../guard/index.ts";
import type { Log } from "../log/log.ts";
import { type ProbeResult, supersedes } from "./results.ts";
import type { ProbeSubject } from "./subjects.ts";

/** Tells the policy, from the results of `subjects`, which upstreams drop tools. Where two probes cover one hop, the later run decides. */
export function createCanary(
  subjects: ProbeSubject[],
  log: Log,
): { canary: Canary; learn(id: string, result: ProbeResult): void } {
  const proofs = new Map<string, ToolsProof>();
  const canary: Canary = (upstream, model) => proofs.get(`${upstream} ${model}`);

  function learn(id: string, { tools: proof }: ProbeResult): void {
    const hop = subjects.find((subject) => subject.id === id)?.hop;
    if (!hop || !proof) return;
    const [upstream, model, isLeftOut] = [nameOf(hop), hop.model, !proof.works];
    const before = canary(upstream, model);
    if (!supersedes(proof, before)) return;
    proofs.set(`${upstream} ${model}`, proof);
    if (proof.works === (before?.works ?? true)) return;
    const change = isLeftOut ? `is left out for calls with tools. ${proof.message}` : "gets calls with tools again";
    log(isLeftOut ? "error" : "info", "canary", `${model} at ${upstream} ${change}`, { upstream, model, isLeftOut });
  }

  return { canary, learn };
}
