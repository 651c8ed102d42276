import { randomInt } from "node:crypto";

// No vowels, so that nothing spells a word, and nothing that reads as another character.
const LETTERS = "BCDFGHJKMNPRSTVWXZ";
const DIGITS = "23456789";
const OUR_FORM = /(?<![A-Z\d])[A-Z]{2}\d\d(?:\p{Pd}[A-Z]{2}\d\d){2}(?![A-Z\d])/giu;

/** Such as KT48-MX27-PR95: 43 bits that a small model can copy, and that no filter takes for a card or a key. */
export function freshValue(): string {
  return Array.from({ length: 3 }, () => pick(LETTERS, 2) + pick(DIGITS, 2)).join("-");
}

/** It has no digit, so that no answer which quotes it seems to hold a value. */
export function freshId(): string {
  return pick(LETTERS, 8).toLowerCase();
}

export function pageWith(value: string): string {
  return `The serial number is ${value}.\n`;
}

/** Case, spacing and punctuation may change on the way. */
export function holdsValue(text: string, value: string): boolean {
  return squeezed(text).includes(squeezed(value));
}

export function valuesOfOurForm(text: string): string[] {
  return text.match(OUR_FORM) ?? [];
}

function squeezed(text: string): string {
  return text.toUpperCase().replace(/[^A-Z\d]/g, "");
}

function pick(alphabet: string, count: number): string {
  return Array.from({ length: count }, () => alphabet[randomInt(alphabet.length)]).join("");
}
