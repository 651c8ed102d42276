// Made-up content of the kinds that tools return. Every piece is new, so that no cache is flattered.

const WORDS = `the a of to and in for with on by from that is was are has order customer invoice shipment warehouse
supplier region quarter report policy request account product price stock delivery review team project schedule meeting
release version service record change total average weekly monthly northern southern approved planned shipped returned
updated measured expected larger smaller earlier later before after between during because although however`.split(
  /\s+/,
);

const below = (limit: number): number => Math.floor(Math.random() * limit);
const word = (): string => WORDS[below(WORDS.length)] ?? "";
export const words = (count: number): string => Array.from({ length: count }, word).join(" ");
export const sentence = (): string => `The ${words(8 + below(10))}.`;

function fill(characters: number, piece: () => string, separator: string): string {
  let text = piece();
  while (text.length < characters) text += separator + piece();
  return text;
}

export const prose = (characters: number): string => fill(characters, sentence, " ");

const record = (): string =>
  JSON.stringify({ id: below(1e6), name: words(2), amount: below(1e6) / 100, open: below(2) === 0, note: words(6) });
const section = (): string => `## ${words(3)}\n\n${prose(400)} It counted ${below(9000)} in all.`;
const code = (): string =>
  `def ${word()}_${below(999)}(${word()}s):\n    """${sentence()}"""\n    return [x for x in ${word()}s if x > ${below(99)}]`;

const RESULTS = [
  (size: number): string => `{"items":[${fill(size, record, ",")}]}`,
  (size: number): string => fill(size, section, "\n\n"),
  (size: number): string => fill(size, code, "\n\n"),
];

/** JSON, a page or source code, of about `size` characters. */
export function toolResult(size: number): string {
  return RESULTS[below(RESULTS.length)]?.(size / 2 + below(size)) ?? "";
}
