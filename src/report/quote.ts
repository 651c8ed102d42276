import type { Evidence } from "../core/index.ts";
import { type Markup, markup } from "./markup.ts";

interface QuotePart {
  text: string;
  isMarked: boolean;
}

/** A text, split at the edges of its marks. A long one is shortened around the first mark. */
export function quoteParts(text: string, evidence: Evidence[], length: number): QuotePart[] {
  const marks = evidence
    .filter(
      (mark): mark is Required<Evidence> =>
        text.slice(mark.start ?? 0, mark.end ?? 0) === mark.text && mark.text !== "",
    )
    .sort((a, b) => a.start - b.start);
  const from = (marks[0]?.end ?? 0) > length ? Math.max(0, (marks[0]?.start ?? 0) - Math.floor(length / 3)) : 0;
  const to = Math.min(text.length, from + length);
  const parts: QuotePart[] = from > 0 ? [{ text: "…", isMarked: false }] : [];
  let position = from;
  for (const { start, end } of marks) {
    if (start < position || start >= to) continue;
    parts.push(
      { text: text.slice(position, start), isMarked: false },
      { text: text.slice(start, Math.min(end, to)), isMarked: true },
    );
    position = Math.min(end, to);
  }
  return [...parts, { text: text.slice(position, to) + (to < text.length ? "…" : ""), isMarked: false }];
}

export function markedQuote(text: string, evidence: Evidence[], length: number): Markup {
  const parts = quoteParts(text, evidence, length);
  return markup`${parts.map(({ text, isMarked }) => (isMarked ? markup`<mark>${text}</mark>` : text))}`;
}
