import { isSuccess } from "../../http/index.ts";
import { NoReply, type Sent, unlessNoReply } from "./answer.ts";
import { Line, type LineOptions } from "./line.ts";
import { CONTEXT_TOKENS } from "./probes/context.ts";
import { greet } from "./probes/greeting.ts";
import { DOCTOR_PROBES, PROBES, type ProbeId } from "./probes/list.ts";
import { type Contest, contest, echoTurns, type Outcome, skipped } from "./trial.ts";
import type { Hop, HopResult } from "./types.ts";

export interface ExamineOptions extends LineOptions {
  /** All, when absent. */
  probes?: readonly ProbeId[];
  /** How large a prompt the `context` probe sends. */
  contextTokens?: number;
}

export interface Examination {
  line: Line;
  /** `reach` and `model` are always there. */
  outcomes: Map<ProbeId, Outcome>;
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
  const line = new Line(hop, options);
  onProbe?.("reach");
  const { reach, model } = await greet(line);
  const outcomes = new Map<ProbeId, Outcome>().set("reach", reach).set("model", model);
  const obstacle = [reach, model].find(({ verdict }) => verdict !== "pass");
  for (const { id, needsTools, run } of DOCTOR_PROBES) {
    if (!run || !probes.includes(id)) continue;
    onProbe?.(id);
    const lacksTools = needsTools && outcomes.get("tools")?.verdict === "fail";
    if (obstacle) outcomes.set(id, skipped(obstacle.message));
    else if (lacksTools) outcomes.set(id, skipped("It needs tools, which fail here."));
    else outcomes.set(id, await persist(line, () => run(line, contextTokens)));
  }
  blameCover(outcomes);
  return { line, outcomes };
}

/** An error under 200 is the fault of this hop, even if the error itself came from behind it. */
export function blameCover(outcomes: Examination["outcomes"]): void {
  const reach = outcomes.get("reach");
  if (reach?.rule === "error-in-success" && outcomes.has("errors")) outcomes.set("errors", reach);
}

export function resultOf({ line, outcomes }: Examination, probes: readonly ProbeId[] = PROBES): HopResult {
  const { inputTokens, outputTokens } = line.used;
  const results = [...outcomes]
    .filter(([probe]) => probes.includes(probe))
    .map(([probe, { verdict, message, rule, skipped }]) => ({
      probe,
      verdict,
      message,
      ...(rule && { rule }),
      ...(skipped && { skipped }),
    }));
  const api = outcomes.get("reach")?.verdict === "pass" ? line.api : undefined;
  return { api, probes: results, inputTokens, outputTokens };
}

/** For one healthy hop. Repeats, and a model's reasoning, come on top. */
export function estimateTokens({ probes = PROBES, contextTokens = CONTEXT_TOKENS }: Partial<ExamineOptions>): number {
  const chosen = DOCTOR_PROBES.filter(({ id, run }) => !run || probes.includes(id));
  return chosen.reduce((sum, { tokens }) => sum + tokens, probes.includes("context") ? contextTokens : 0);
}

/** Runs a probe. When a request of it gets no reply, it finds out whether that request never does. */
async function persist(line: Line, probe: () => Promise<Outcome>, isLastTry = false): Promise<Outcome> {
  try {
    return await probe();
  } catch (error) {
    if (!(error instanceof NoReply)) throw error;
    const shown = { sent: error.sent, answer: error.answer };
    const result = error.isCrash ? await againstPlain(line, error.sent) : undefined;
    if (result === "works" && !isLastTry) return persist(line, probe, true);
    if (result !== "lost" && !error.isRefusal) {
      return { verdict: "inconclusive", message: `It could not be judged: ${error.message}.`, shown };
    }
    const message = `Plain requests work, but for this one ${error.message}. Check that the hop and its model support it.`;
    return { verdict: "fail", rule: "request-refused", message, shown };
  }
}

function againstPlain(line: Line, sent: Sent): Promise<Contest | undefined> {
  return contest(
    async () => !(await line.resend(sent)),
    async () => !isSuccess((await line.askOnce({ turns: echoTurns() })).status),
    0,
  ).catch(unlessNoReply);
}
