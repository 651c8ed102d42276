import { type Draft, draftOf, type Rewrite, rewriteOf, Unwritable } from "../plan.ts";
import type { Records } from "../records.ts";
import type { Passage } from "../target.ts";
import type { Job } from "./job.ts";
import type { Refusal } from "./take-reply.ts";

/** Turns new texts into bytes, in the copies that a job selected from. */
export interface Drafter {
  refusal: Refusal;
  /** `answers` has the new text for each old one. */
  drafts(answers: Map<string, string>): Draft[];
}

export async function drafterFor(records: Records, job: Job): Promise<Drafter> {
  const { target } = records;
  const documents = await Promise.all(
    job.documents.map(async (each) => ({ ...each, bytes: await records.copy(each.hash) })),
  );
  // Encoding may read the whole document, so what the check has made is kept.
  const made = new Map<Passage, Rewrite>();

  function rewritesIn(
    { document, bytes, passages }: (typeof documents)[number],
    answers: Map<string, string>,
  ): Rewrite[] {
    return passages.flatMap((passage) => {
      const text = answers.get(passage.text) ?? passage.text;
      if (text === passage.text) return [];
      const earlier = made.get(passage);
      const rewrite = earlier?.text === text ? earlier : rewriteOf(target, document, bytes, passage, text);
      made.set(passage, rewrite);
      return rewrite;
    });
  }

  return {
    refusal(before, after) {
      try {
        for (const each of documents) rewritesIn(each, new Map([[before, after]]));
        return undefined;
      } catch (error) {
        if (error instanceof Unwritable) return error.message;
        throw error;
      }
    },
    drafts: (answers) =>
      documents.flatMap((each) => {
        const rewrites = rewritesIn(each, answers);
        return rewrites.length > 0 ? draftOf(target, each.document, each.bytes, rewrites) : [];
      }),
  };
}
