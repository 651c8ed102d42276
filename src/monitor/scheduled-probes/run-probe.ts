import { examineHop, type Hop, type ProbeId } from "../../commands/doctor/index.ts";
import { type Diagnosis, needle } from "../../commands/needle/index.ts";
import { isError, messageOf, type Verdict } from "../../core/index.ts";
import type { Send } from "../../http/index.ts";
import type { ScheduledDoctor, ScheduledNeedle } from "./settings.ts";
import type { ProbeSubject } from "./subjects.ts";

/** How one run of a scheduled probe went. It quotes no prompt or reply. */
export interface ProbeRun {
  verdict: Verdict;
  message: string;
  diagnosis?: Diagnosis;
  /** What doctor's `tools` probe showed, if anything. */
  tools?: { works: boolean; message: string };
}

/** Never rejects. */
export async function runScheduledProbe(
  { probe, hop }: ProbeSubject,
  send: Send,
  signal: AbortSignal,
): Promise<ProbeRun> {
  try {
    return await (hop ? runDoctor(probe, hop, send, signal) : runNeedle(probe, signal));
  } catch (error) {
    return { verdict: "inconclusive", message: messageOf(error) };
  }
}

async function runNeedle({ needle: settings, timeout }: ScheduledNeedle, signal: AbortSignal): Promise<ProbeRun> {
  const { verdict, diagnosis, items } = await needle(settings, { timeout, signal });
  const [live, dead] = items.map(({ findings, reason }) => findings.find(isError)?.message ?? reason);
  const passed = "The agent brought back the planted value, and gave none for the dead target.";
  return { verdict, diagnosis, message: [live, dead].filter(Boolean).join(" ") || passed };
}

async function runDoctor(
  { doctor, timeout }: ScheduledDoctor,
  hop: Hop,
  send: Send,
  stop: AbortSignal,
): Promise<ProbeRun> {
  const deadline = AbortSignal.timeout(Math.ceil(timeout * 1000));
  const signal = AbortSignal.any([stop, deadline]);
  // `reach` and `model` say why a hop is dead, where doctor's other probes could only be inconclusive.
  const doctorProbes: ProbeId[] = ["reach", "model", ...doctor.probes];
  const options = { probes: doctorProbes, contextTokens: doctor.context, timeout: Math.ceil(timeout), send, signal };
  const examined = await examineHop(hop, options).catch((error: unknown) => {
    if (!deadline.aborted) throw error;
  });
  if (!examined) {
    const message = `It had not answered after ${timeout} s. If it is only slow, raise the probe's \`timeout\`.`;
    return { verdict: "fail", message };
  }

  const results = examined.probes.filter(({ probe, verdict }) => doctor.probes.includes(probe) || verdict === "fail");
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
