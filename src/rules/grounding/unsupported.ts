export interface Specific {
  kind: "figure" | "date" | "url" | "identifier" | "quotation";
  text: string;
  start: number;
  end: number;
}

const NUMBER = /(?<![\w.,])\d+(?:[.,]\d+)*/g;

/** The specifics in `answer` that no source holds. */
export function unsupportedSpecifics(answer: string, sources: readonly { text: string }[]): Specific[] {
  const digits = (text: string): string => text.replaceAll(",", "");
  const held = new Set(sources.flatMap(({ text }) => text.match(NUMBER) ?? []).map(digits));
  return [...answer.matchAll(NUMBER)]
    .filter(([text]) => text.length > 1 && !held.has(digits(text)))
    .map(({ 0: text, index }) => ({ kind: "figure", text, start: index, end: index + text.length }));
}
