import { clip } from "../core/text.ts";
import { printable } from "../report/style.ts";

const LONGEST = 100;

/** A name that a caller or a model chose, as one short line of well-formed text. */
export function tidy(name: string): string {
  return printable(clip(name, LONGEST)).replace(/\p{Cs}/gu, "\uFFFD");
}
