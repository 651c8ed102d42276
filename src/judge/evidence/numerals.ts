/** One way to read a numeral. */
export interface Reading {
  value: number;
  /** The worth of its last written digit: 0.01 for "4.50". */
  step: number;
}

/** A pattern for digits with their separators, such as 1,234.5 or 1 234,5. */
export const NUMERAL = String.raw`\d{1,3}(?: \d{3}){1,5}(?!\d)(?:[.,]\d{1,9})?|\d(?:[\d.,'’]{0,400}\d)?`;

const POINT_DECIMAL = /^(\d+|[1-9]\d{0,2}(?:[,'’ ]\d{2,3})*[,'’ ]\d{3})(?:\.(\d+))?$/;
const COMMA_DECIMAL = /^(\d+|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(?:,(\d+))?$/;

const RANGE_TO = / ?(?:[-–—~]|to|and|or) ?[$€£]?\d[\d.,]{0,15}/y;

const SCALES: [number, string][] = [
  [1e12, "trillions?|tn|trn|billionen|bill[oó]n(?:es)?|трлн|万亿|萬億|兆|조"],
  [1e9, "billions?|bn|bln|milliard(?:en?|s)?|miliard[io]|mil millones|bilh(?:ão|ões)|mrd|mds?|млрд|миллиард[а-я]*"],
  [1e8, "亿|億|억"],
  [1e7, "crores?|千万"],
  [1e6, "million(?:en|s)?|mill[oó]n(?:es)?|milh(?:ão|ões)|milion[ei]|mio|mln|mn|млн|миллион[а-я]*|百万"],
  [1e5, "lakhs?"],
  [1e4, "万|萬|만"],
  [1e3, "thousand|tausend|tsd|mille|mila|mil|тыс[а-я]*|千|천"],
  [1e2, "hundred"],
];
const SCALE_LETTERS: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9, t: 1e12 };
const SCALE = new RegExp(
  `[ -]?(?:${SCALES.map(([, words]) => `(${words})`).join("|")}|([kmbt])|e([+-]?\\d{1,2}))(?![a-zà-ÿа-я])`,
  "iy",
);

/** "1.234" has two readings, as the locale is unknown. A list such as "1,2,3" has none. */
export function readNumeral(numeral: string): Reading[] {
  if (numeral.length > 40) return [];
  // Nobody writes 2.5 as "2,500".
  const forms =
    /\D/.test(numeral) && !/^[1-9]\d{0,2},\d\d0$/.test(numeral) ? [POINT_DECIMAL, COMMA_DECIMAL] : [POINT_DECIMAL];
  return forms.flatMap((form) => {
    const [, whole, fraction = ""] = form.exec(numeral) ?? [];
    return whole ? [{ value: Number(`${whole.replace(/\D/g, "")}.${fraction}`), step: 10 ** -fraction.length }] : [];
  });
}

/** The length of what makes the numeral that ends at `at` the start of a range, as " to 12" does, or 0. */
export function rangeAt(text: string, at: number): number {
  RANGE_TO.lastIndex = at;
  return RANGE_TO.test(text) ? RANGE_TO.lastIndex - at : 0;
}

/** The scale word or exponent that starts at `at`, as in "1.2 million", "1.2M" and "1.2e6". */
export function scaleAt(text: string, at: number): { factor: number; end: number } | undefined {
  SCALE.lastIndex = at;
  const match = SCALE.exec(text);
  if (!match) return undefined;
  const [letter, exponent] = match.slice(-2);
  const word = SCALES.find((_, index) => match[index + 1]);
  const factor = word?.[0] ?? SCALE_LETTERS[letter?.toLowerCase() ?? ""] ?? 10 ** Number(exponent);
  return { factor, end: SCALE.lastIndex };
}
