import { messageOf } from "../../core/errors.ts";
import { isError } from "../../core/finding.ts";
import type { Verdict } from "../../core/report.ts";
import type { Send } from "../../guard/http.ts";
import { examineHop } from "../../verify/doctor/examine.ts";
import type { Hop, ProbeId } from "../../verify/doctor/types.ts";
import { needle } from "../../verify/needle/needle.ts";
import type { Diagnosis, NeedleSettings } from "../../verify/needle/types.ts";
import type { Subject } from "./subjects.ts";

/** How one run went. It quotes no prompt or reply. */
export interface Outcome {
  verdict: Verdict;
  message: string;
  diagnosis?: Diagnosis;
  /** What doctor's `tools` probe showed, if anything. */
  tools?: { works: boolean; message: string };
}

/** Never rejects. */
export async function runProbe({ probe, hop }: Subject, send: Send, signal: AbortSignal): Promise<Outcome> {
  try {
    if ("needle" in probe) return await runNeedle(probe.needle, probe.timeout, signal);
    return await runDoctor(hop as Hop, probe.doctor.probes, probe.timeout, send, signal);
  } catch (error) {
    return { verdict: "inconclusive", message: messageOf(error) };
  }
}

async function runNeedle(settings: NeedleSettings, timeout: number, signal: AbortSignal): Promise<Outcome> {
  const { verdict, diagnosis, items } = await needle(settings, { timeout, signal });
  const [live, dead] = items.map(({ findings, reason }) => findings.find(isError)?.message ?? reason);
  const passed = "The agent brought back the planted value, and gave none for the dead target.";
  return { verdict, diagnosis, message: [live, dead].filter(Boolean).join(" ") || passed };
}

async function runDoctor(
  hop: Hop,
  wanted: ProbeId[],
  timeout: number,
  send: Send,
  stop: AbortSignal,
): Promise<Outcome> {
  const late = AbortSignal.timeout(Math.ceil(timeout * 1000));
  // The first two say why a hop is dead, where the others could only be inconclusive.
  const probes = [...new Set<ProbeId>(["reach", "model", ...wanted])];
  const examined = await examineHop(hop, { probes, send, signal: AbortSignal.any([stop, late]) }).catch((error) => {
    if (!late.aborted) throw error;
  });
  if (!examined)
    return {
      verdict: "fail",
      message: `It had not answered after ${timeout} s. If it is only slow, raise the probe's \`timeout\`.`,
    };

  const results = examined.probes.filter(({ probe, verdict }) => wanted.includes(probe) || verdict === "fail");
  const having = (verdict: Verdict): typeof results => results.filter((result) => result.verdict === verdict);
  const verdict = (["fail", "inconclusive"] as const).find((each) => having(each).length > 0) ?? "pass";
  const tools = results.find(({ probe, verdict }) => probe === "tools" && verdict !== "inconclusive");
  return {
    verdict,
    message: having(verdict)
      .map(({ message }) => message)
      .join(" "),
    tools: tools && { works: tools.verdict === "pass", message: tools.message },
  };
}
