import { isSuccess } from "../../http/index.ts";
import { ignoreNoReply, NoReply, type Sent } from "./answer.ts";
import { type Comparison, compareWithControl, echoTurns, type ProbeOutcome, skipped } from "./challenge.ts";
import { HopClient, type HopClientOptions } from "./hop-client.ts";
import type { Hop } from "./http.ts";
import { CONTEXT_TOKENS } from "./probes/context.ts";
import { greet } from "./probes/greeting.ts";
import { DOCTOR_PROBES, PROBES, type ProbeId } from "./probes/list.ts";
import type { HopResult } from "./types.ts";

export interface ExamineOptions extends HopClientOptions {
  /** All, when absent. */
  probes?: readonly ProbeId[];
  /** How large a prompt the `context` probe sends. */
  contextTokens?: number;
}

export interface Examination {
  client: HopClient;
  /** `reach` and `model` are always there. */
  outcomes: Map<ProbeId, ProbeOutcome>;
}

/** Probes one hop. Of a hop that does not answer, `reach` or `model` fails, and the rest are inconclusive. */
export async function examineHop(hop: Hop, options: ExamineOptions): Promise<HopResult> {
  return resultOf(await examine(hop, options), options.probes);
}

export async function examine(
  hop: Hop,
  { probes = PROBES, contextTokens = CONTEXT_TOKENS, ...options }: ExamineOptions,
  onProbe?: (probe: ProbeId) => void,
): Promise<Examination> {
  const client = new HopClient(hop, options);
  onProbe?.("reach");
  const { reach, model } = await greet(client);
  const outcomes = new Map<ProbeId, ProbeOutcome>().set("reach", reach).set("model", model);
  const obstacle = [reach, model].find(({ verdict }) => verdict !== "pass");
  for (const { id, needsTools, run } of DOCTOR_PROBES) {
    if (!run || !probes.includes(id)) continue;
    onProbe?.(id);
    const lacksTools = needsTools && outcomes.get("tools")?.verdict === "fail";
    if (obstacle) outcomes.set(id, skipped(obstacle.message));
    else if (lacksTools) outcomes.set(id, skipped("It needs tools, which fail here."));
    else outcomes.set(id, await runProbe(client, () => run(client, contextTokens)));
  }
  blameHiddenError(outcomes);
  return { client, outcomes };
}

/** An error under 200 is the fault of this hop, even if the error itself came from behind it. */
export function blameHiddenError(outcomes: Examination["outcomes"]): void {
  const reach = outcomes.get("reach");
  if (reach?.rule === "error-in-success" && outcomes.has("errors")) outcomes.set("errors", reach);
}

export function resultOf({ client, outcomes }: Examination, probes: readonly ProbeId[] = PROBES): HopResult {
  const { inputTokens, outputTokens } = client.used;
  const results = [...outcomes]
    .filter(([probe]) => probes.includes(probe))
    .map(([probe, { verdict, message, rule, skipped }]) => ({
      probe,
      verdict,
      message,
      ...(rule && { rule }),
      ...(skipped && { skipped }),
    }));
  const api = outcomes.get("reach")?.verdict === "pass" ? client.api : undefined;
  return { api, probes: results, inputTokens, outputTokens };
}

/** For one healthy hop. Repeats, and a model's reasoning, come on top. */
export function estimateTokens({ probes = PROBES, contextTokens = CONTEXT_TOKENS }: Partial<ExamineOptions>): number {
  const chosen = DOCTOR_PROBES.filter(({ id, run }) => !run || probes.includes(id));
  return chosen.reduce((sum, { tokens }) => sum + tokens, probes.includes("context") ? contextTokens : 0);
}

/** When a request of the probe gets no reply, this finds out whether the hop always fails on that request. */
async function runProbe(
  client: HopClient,
  probe: () => Promise<ProbeOutcome>,
  isLastTry = false,
): Promise<ProbeOutcome> {
  try {
    return await probe();
  } catch (error) {
    if (!(error instanceof NoReply)) throw error;
    const evidence = { answer: error.answer, unanswered: error.sent };
    const result = error.isCrash ? await compareWithPlainRequest(client, error.sent) : undefined;
    if (result === "works" && !isLastTry) return runProbe(client, probe, true);
    if (result !== "broken" && !error.isRefusal) {
      return { verdict: "inconclusive", message: `It could not be judged: ${error.message}.`, ...evidence };
    }
    const message = `Plain requests work, but for this one ${error.message}. Check that the hop and its model support it.`;
    return { verdict: "fail", rule: "request-refused", message, ...evidence };
  }
}

function compareWithPlainRequest(client: HopClient, sent: Sent): Promise<Comparison | undefined> {
  return compareWithControl(
    async () => !(await client.resend(sent)),
    async () => !isSuccess((await client.askOnce({ turns: echoTurns() })).status),
    0,
  ).catch(ignoreNoReply);
}
