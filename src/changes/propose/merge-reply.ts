import { problemWith, wordingIn } from "./check-text.ts";
import type { Job } from "./job.ts";
import type { EditRequest } from "./protocol.ts";

/** The job with the usable lines of a reply in it, and what was wrong with the others. */
export interface Merged {
  job: Job;
  problem?: string;
}

/** Why the target cannot hold the new texts in the places of the old ones, if it cannot. */
export type FitCheck = (answers: Map<string, string>) => Promise<string | undefined>;

export async function mergeEdits(
  job: Job,
  request: EditRequest,
  lines: Map<number, string>,
  checkFit: FitCheck,
): Promise<Merged> {
  const { instruction, texts } = request;
  const answers = [...job.answers];
  let { wordings } = job;
  let problem: string | undefined;
  for (const [index, before] of texts.entries()) {
    const after = lines.get(index);
    if (after === undefined) {
      problem ??= "a line was missing";
      continue;
    }
    const wrong =
      problemWith(after, [before], instruction, { ...job, wordings }) ?? (await checkFit(new Map([[before, after]])));
    problem ??= wrong;
    if (wrong) continue;
    answers.push([before, after]);
    // The first answer decides a phrase's wording, for the rest of this part and for all later ones.
    wordings = wordings.map(([phrase, wording]) => [phrase, wording ?? wordingIn(before, after, phrase) ?? null]);
  }
  return { job: { ...job, answers, wordings }, problem };
}

/** The one wording replaces that of earlier parts too, so there are never two. */
export async function mergeAgreement(
  job: Job,
  request: EditRequest,
  lines: Map<number, string>,
  checkFit: FitCheck,
): Promise<Merged> {
  const [after = "", ...others] = new Set(lines.values());
  if (others.length > 0) return { job, problem: "it had more than one version" };
  const texts = [...new Set([...job.answers.map(([before]) => before), ...request.texts])];
  const answers: Job["answers"] = texts.map((before) => [before, after]);
  const problem = problemWith(after, texts, request.instruction, job) ?? (await checkFit(new Map(answers)));
  return problem ? { job, problem } : { job: { ...job, answers } };
}
