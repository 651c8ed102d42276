import { type Draft, draftOf, type Rewrite, rewriteOf, Unwritable } from "../plan.ts";
import type { Records } from "../records.ts";
import type { Passage } from "../target.ts";
import type { Job } from "./job.ts";
import type { FitCheck } from "./merge-reply.ts";

/** Turns new texts into bytes, in the copies that a job selected from. */
export interface Drafter {
  checkFit: FitCheck;
  /** `answers` has the new text for each old one. */
  drafts(answers: Map<string, string>): Promise<Draft[]>;
}

/** Its methods reject soon after `signal` aborts. */
export async function drafterFor(records: Records, job: Job, signal: AbortSignal): Promise<Drafter> {
  const { target } = records;
  const documents = await Promise.all(
    job.documents.map(async (each) => ({ ...each, bytes: await records.copy(each.hash) })),
  );
  // Encoding may read the whole document, so what the check has made is kept.
  const made = new Map<Passage, Rewrite>();

  async function rewritesIn(
    { document, bytes, passages }: (typeof documents)[number],
    answers: Map<string, string>,
  ): Promise<Rewrite[]> {
    const rewrites: Rewrite[] = [];
    for (const passage of passages) {
      const text = answers.get(passage.text) ?? passage.text;
      if (text === passage.text) continue;
      let rewrite = made.get(passage);
      if (rewrite?.text !== text) {
        signal.throwIfAborted();
        rewrite = await rewriteOf(target, document, bytes, passage, text);
        made.set(passage, rewrite);
      }
      rewrites.push(rewrite);
    }
    return rewrites;
  }

  return {
    async checkFit(answers) {
      try {
        for (const each of documents) await rewritesIn(each, answers);
        return undefined;
      } catch (error) {
        if (error instanceof Unwritable) return error.message;
        throw error;
      }
    },
    async drafts(answers) {
      const drafts: Draft[] = [];
      for (const each of documents) {
        const rewrites = await rewritesIn(each, answers);
        if (rewrites.length > 0) drafts.push(draftOf(target, each.document, each.bytes, rewrites));
      }
      return drafts;
    },
  };
}
