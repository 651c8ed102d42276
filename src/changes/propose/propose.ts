import { clip, plural, redact } from "../../core/index.ts";
import type { AgentModel } from "../../library/index.ts";
import type { NoProposal } from "../change.ts";
import { type Job, undoneOf } from "./job.ts";
import { type FitCheck, mergeAgreement, mergeEdits } from "./merge-reply.ts";
import { partsOf } from "./parts.ts";
import { type EditRequest, promptOf, readReply } from "./protocol.ts";
import type { Spending } from "./spending.ts";

/** Replies in a row that bring nothing usable. */
const MISSES = 2;
const LONGEST_QUESTION = 500;
/** A call that was cut off is to blame if it took half the budget, or this many times the slowest before it. */
const HUNG = { times: 5, leastSeconds: 5 };

export interface ProposeContext {
  instruction: string;
  model: AgentModel;
  spending: Spending;
  signal: AbortSignal;
  checkFit: FitCheck;
  /** Stores the job, and what has been spent. */
  save(job: Job): Promise<void>;
}

/** Asks until every text has an answer that passes the checks. */
export async function answerAll(start: Job, context: ProposeContext): Promise<Job | NoProposal> {
  const { instruction, model, spending, signal } = context;
  let job = start;
  let problem: string | undefined;
  let misses = 0;
  let slowest: number | undefined;
  for (let parts = partsOf(job); parts[0]; parts = partsOf(job)) {
    // Half a change is not offered, so calls that cannot finish it would be wasted.
    if (parts.length > spending.callsLeft) {
      const left = `${spending.callsLeft} of the ${spending.limits.calls} in its budget`;
      return overBudget(job, `This change needs ${plural(parts.length, "more model call")}, and has ${left} left.`);
    }
    const outOfTime = `The budget of ${plural(spending.limits.seconds, "second")} is used up.`;
    if (spending.budget.secondsLeft <= 0) return overBudget(job, outOfTime);
    spending.calls++;
    await context.save(job);

    const request = editRequestOf(job, instruction, parts[0], problem);
    const guard = { rules: { "reasoning-leak": "error" } } as const;
    const { runAgent } = await import("./agent.ts");
    const asked = performance.now();
    const result = await runAgent({ model, ...promptOf(request), budget: spending.budget, guard, signal });
    signal.throwIfAborted();
    const waited = (performance.now() - asked) / 1000;
    if (!result.ok && result.reason === "over-budget") {
      const usual = Math.max(HUNG.leastSeconds, HUNG.times * (slowest ?? Infinity));
      return waited >= Math.min(usual, spending.limits.seconds / 2)
        ? unanswered(job, waited)
        : overBudget(job, outOfTime);
    }
    slowest = Math.max(slowest ?? 0, waited);
    if (!result.ok) {
      // The message is stored, and a server may echo the key that it refuses.
      const cause = redact(
        result.error.message,
        [model.key ?? "", ...Object.values(model.headers ?? {})].filter(Boolean),
      );
      return { status: "failed", message: `The model gave no usable reply. ${cause}` };
    }

    const reply = readReply(result.text, request.texts.length);
    if ("question" in reply) return { status: "question", question: clip(reply.question, LONGEST_QUESTION) };
    const merge = job.agree ? mergeAgreement : mergeEdits;
    const merged = "lines" in reply ? await merge(job, request, reply.lines, context.checkFit) : { job, ...reply };
    misses = merged.job.answers.length > job.answers.length ? 0 : misses + 1;
    if (misses === MISSES) {
      const message = `The model's reply was refused twice, as ${merged.problem}. Reword the request, or use another model.`;
      return { status: "failed", message };
    }
    ({ job, problem } = merged);
  }
  await context.save(job);
  return job;
}

function editRequestOf(
  { agree, answers, wordings }: Job,
  instruction: string,
  part: string[],
  problem?: string,
): EditRequest {
  const soFar = agree ? answers.slice(0, 1).map(([, after]) => after) : [];
  const notes = wordings.flatMap(([phrase, wording]) =>
    wording === null || instruction.includes(wording) ? [] : [`Where "${phrase}" changes, write "${wording}".`],
  );
  if (problem) notes.push(`Your last reply was refused, as ${problem}.`);
  return { instruction, agree, notes, texts: [...new Set([...soFar, ...part])] };
}

function unanswered(job: Job, seconds: number): NoProposal {
  const message = `The model did not answer in ${plural(Number(seconds.toPrecision(2)), "second")}, so the time is used up and nothing is proposed. Check that it is running, and ask again. If it is only slow, raise \`budget.seconds\`.`;
  return { status: "over-budget", message, undone: undoneOf(job), unanswered: true };
}

export function overBudget(job: Job, cause: string): NoProposal {
  const undone = undoneOf(job);
  const message = `${cause} Nothing is proposed, with ${plural(undone.length, "passage")} left undone. Ask for less at a time, or raise \`budget\`.`;
  return { status: "over-budget", message, undone };
}
