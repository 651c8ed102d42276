import { matchesOf } from "../../core/index.ts";

const UNITS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const ORDINALS = `zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");

const ADDENDS = new Map([
  ...UNITS.map((word, value): [string, number] => [word, value]),
  ...ORDINALS.map((word, value): [string, number] => [word, value]),
  ...TENS.map((word, index): [string, number] => [word, 20 + 10 * index]),
]);
const FACTORS = new Map(Object.entries({ dozen: 12, hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9 }));
const WORD = `(?:${[...ADDENDS.keys(), ...FACTORS.keys()].join("|")})\\b`;
const PHRASE = new RegExp(`\\b${WORD}(?:(?:[ -]|(?<=hundred|thousand) and )${WORD}){0,11}`, "gi");

/** English numbers that are spelt out, such as "two hundred and five". */
export function* numberWords(text: string): Generator<{ value: number; start: number; end: number }> {
  for (const { 0: phrase, index } of matchesOf(text, PHRASE)) {
    yield { value: spelledValue(phrase), start: index, end: index + phrase.length };
  }
}

function spelledValue(phrase: string): number {
  let total = 0;
  let group = 0;
  for (const word of phrase.toLowerCase().split(/[ -]/)) {
    const factor = FACTORS.get(word);
    group = factor ? (group || 1) * factor : group + (ADDENDS.get(word) ?? 0);
    if (factor && factor >= 1e3) [total, group] = [total + group, 0];
  }
  return total + group;
}
