import { isSuccess } from "../../http/index.ts";
import { NoReply, type Sent, unlessNoReply } from "./answer.ts";
import { Line, type LineOptions } from "./line.ts";
import { CONTEXT_TOKENS, probeContext } from "./probes/context.ts";
import { probeErrors } from "./probes/errors.ts";
import { probeFinish } from "./probes/finish.ts";
import { greet } from "./probes/greeting.ts";
import { probeSecondTurn, probeToolResult } from "./probes/second-turn.ts";
import { probeSystem } from "./probes/system.ts";
import { probeStream, probeTools } from "./probes/tools.ts";
import { type Contest, contest, echoTurns, type Outcome } from "./trial.ts";
import { type Hop, type HopResult, NOT_PROBED, PROBES, type ProbeId } from "./types.ts";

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

/** Each probe after the greeting, with the tokens that it takes when the model answers well at once. */
const STEPS: [ProbeId, tokens: number, (line: Line, contextTokens: number) => Promise<Outcome>][] = [
  ["system", 70, probeSystem],
  ["tools", 200, probeTools],
  ["tool-result", 500, probeToolResult],
  ["second-turn", 350, probeSecondTurn],
  ["stream", 200, probeStream],
  ["finish", 100, probeFinish],
  ["context", 200, probeContext],
  // Last, since a proxy may rest an upstream that has given it errors.
  ["errors", 80, probeErrors],
];
const GREETING_TOKENS = 50;
const NEED_TOOLS: ProbeId[] = ["tool-result", "second-turn", "stream"];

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
  for (const [probe, , run] of STEPS.filter(([id]) => probes.includes(id))) {
    onProbe?.(probe);
    const lacksTools = NEED_TOOLS.includes(probe) && outcomes.get("tools")?.verdict === "fail";
    if (obstacle) outcomes.set(probe, { verdict: "inconclusive", message: `${NOT_PROBED} ${obstacle.message}` });
    else if (lacksTools) outcomes.set(probe, NO_TOOLS);
    else outcomes.set(probe, await persist(line, () => run(line, contextTokens)));
  }
  blameCover(outcomes);
  return { line, outcomes };
}

/** An error under 200 is the fault of this hop, even if the error itself came from behind it. */
export function blameCover(outcomes: Examination["outcomes"]): void {
  const reach = outcomes.get("reach");
  if (reach?.rule === "error-in-success" && outcomes.has("errors")) outcomes.set("errors", reach);
}

const NO_TOOLS: Outcome = { verdict: "inconclusive", message: `${NOT_PROBED} It needs tools, which fail here.` };

export function resultOf({ line, outcomes }: Examination, probes: readonly ProbeId[] = PROBES): HopResult {
  const { inputTokens, outputTokens } = line.used;
  const results = [...outcomes]
    .filter(([probe]) => probes.includes(probe))
    .map(([probe, { verdict, message, rule }]) => ({ probe, verdict, message, ...(rule ? { rule } : {}) }));
  const api = outcomes.get("reach")?.verdict === "pass" ? line.api : undefined;
  return { api, probes: results, inputTokens, outputTokens };
}

/** For one healthy hop. Repeats, and a model's reasoning, come on top. */
export function estimateTokens({ probes = PROBES, contextTokens = CONTEXT_TOKENS }: Partial<ExamineOptions>): number {
  const steps = STEPS.filter(([probe]) => probes.includes(probe));
  return steps.reduce(
    (sum, [probe, tokens]) => sum + tokens + (probe === "context" ? contextTokens : 0),
    GREETING_TOKENS,
  );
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
