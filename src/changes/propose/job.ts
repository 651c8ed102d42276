import type { Undone } from "../change.ts";
import type { Selection } from "../select/selection.ts";
import type { Passage } from "../target.ts";

/** A proposal in the making. It is stored around every model call, so that no answer is asked for twice. */
export interface Job extends Omit<Selection, "documents"> {
  /** `hash` finds the copy that the passages are in. */
  documents: { document: string; hash: string; passages: Passage[] }[];
  /** Each text that has been answered, with its new text. */
  answers: [before: string, after: string][];
}

/** The passages with no answer yet. */
export function undoneOf({ documents, answers }: Job): Undone[] {
  const answered = new Map(answers);
  return documents.flatMap(({ document, passages }) =>
    passages.filter(({ text }) => !answered.has(text)).map(({ text }) => ({ document, text })),
  );
}

export function progressOf(job: Job | undefined): { done: number; total: number } {
  if (!job) return { done: 0, total: 0 };
  const total = job.documents.reduce((sum, { passages }) => sum + passages.length, 0);
  return { done: total - undoneOf(job).length, total };
}
