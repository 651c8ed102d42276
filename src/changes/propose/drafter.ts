import { type Draft, draftOf, keeping, type Rewrite, rewriteOf, Unwritable } from "../plan.ts";
import type { Records } from "../records.ts";
import { spansOf } from "../spans.ts";
import type { Passage } from "../target.ts";
import type { Job } from "./job.ts";
import type { FitCheck } from "./merge-reply.ts";
import { reliedOn } from "./relied-on.ts";

/** Turns new texts into bytes, in the copies that a job selected from. */
export interface Drafter {
  checkFit: FitCheck;
  /** None, if the answers change nothing. */
  drafts(answered: Job, instruction: string): Promise<Draft[]>;
}

interface Source {
  document: string;
  bytes: Uint8Array;
  passages: Passage[];
}

/** Its methods reject soon after `signal` aborts. */
export async function drafterFor(records: Records, id: string, job: Job, signal: AbortSignal): Promise<Drafter> {
  const { target } = records;
  const sources: Source[] = await Promise.all(
    job.documents.map(async (each) => ({ ...each, bytes: await records.copies(id).read(each.hash) })),
  );
  const placesOf = new Map<string, [Source, Passage][]>();
  for (const source of sources) {
    for (const passage of source.passages) {
      const places = placesOf.get(passage.text) ?? [];
      places.push([source, passage]);
      placesOf.set(passage.text, places);
    }
  }
  // Encoding may be slow, so what the check has made is kept.
  const made = new Map<Passage, Rewrite>();

  async function rewrite({ document, bytes }: Source, passage: Passage, text: string): Promise<Rewrite> {
    const known = made.get(passage);
    if (known?.text === text) return known;
    signal.throwIfAborted();
    const fresh = await rewriteOf(target, document, bytes, passage, text);
    made.set(passage, fresh);
    return fresh;
  }

  return {
    async checkFit(answers) {
      try {
        for (const [before, after] of answers) {
          if (before !== after) for (const place of placesOf.get(before) ?? []) await rewrite(...place, after);
        }
        return undefined;
      } catch (error) {
        if (error instanceof Unwritable) return error.message;
        throw error;
      }
    },
    async drafts(answered, instruction) {
      const answers = new Map(answered.answers.filter(([before, after]) => before !== after));
      if (answers.size === 0) return [];
      const kept = reliedOn(answered, instruction);
      const wordings = answered.wordings.flatMap(([, wording]) => wording ?? []);
      const drafts: Draft[] = [];
      for (const source of sources) {
        const rewrites: Rewrite[] = [];
        for (const passage of source.passages) {
          const text = answers.get(passage.text);
          if (text !== undefined) {
            const spans = answered.agree ? undefined : spansOf(passage.text, text, wordings);
            rewrites.push({ ...(await rewrite(source, passage, text)), spans });
          } else if (kept.has(passage.text)) rewrites.push(keeping(source.bytes, passage, kept.get(passage.text)));
        }
        if (rewrites.length > 0) drafts.push(draftOf(target, source.document, source.bytes, rewrites));
      }
      return drafts;
    },
  };
}
