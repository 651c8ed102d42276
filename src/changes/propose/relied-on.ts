import { WORD } from "../select/words.ts";
import type { Span } from "../spans.ts";
import type { Job } from "./job.ts";

/** A figure, or a name within a sentence. */
const FACT = /\d+(?:[.,:]\d+)*|(?<=[\p{Ll},] )\p{Lu}\p{L}+/gu;

/**
 * The texts that stay as they are, and without which the change would be wrong: the wording that the others are made to
 * agree with, or the source of a figure or name that the model copied. No spans mean that the whole text counts.
 */
export function reliedOn({ agree, answers }: Job, instruction: string): Map<string, Span[] | undefined> {
  const left = answers.flatMap(([before, after]) => (before === after ? before : []));
  if (agree) return new Map(left.map((text) => [text, undefined]));

  const copied = new Set(
    answers.flatMap(([before, after]) => {
      const given = new Set(`${instruction} ${before}`.toLowerCase().match(/\d+(?:[.,:]\d+)*|\p{L}+/gu));
      return (after.match(FACT) ?? []).filter((fact) => !given.has(fact.toLowerCase()));
    }),
  );
  return new Map(
    left.flatMap((text) => {
      const sources = [...text.matchAll(WORD)].filter(([word]) => copied.has(word));
      const spans = sources.map(({ 0: was, index }) => ({ start: index, end: index + was.length, was }));
      return spans.length > 0 ? [[text, spans] as const] : [];
    }),
  );
}
