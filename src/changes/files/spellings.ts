import type { NewToken } from "./reword.ts";
import { type Format, textOf } from "./token.ts";

/** More than any escape looks at. */
const NEARBY = 12;

/** Ways to write the new text, from the plainest to the one least likely to combine with what is around it. */
export function spellings(items: NewToken[], source: string, { escape: escaped, reference }: Format): Set<string> {
  const texts = items.map((item) => (typeof item === "string" ? item : textOf(item)));
  const isWord = (index: number): boolean => /^[\p{L}\p{N} ]$/u.test(texts[index] ?? "");

  /** Entities, marks and white space that stay are always copied. Other characters that stay are, unless `all`. */
  function write(all: boolean, needsReference: (index: number) => boolean = () => false): string {
    let before = "";
    const parts = items.map((item, index) => {
      const text = texts[index] ?? "";
      let part = typeof item === "string" ? item : source.slice(item.start, item.end);
      if (typeof item === "string" || (all && part === text)) {
        const after = texts.slice(index + 1, index + NEARBY).join("");
        part = reference && text !== " " && needsReference(index) ? reference(text) : escaped(text, before, after);
      }
      before = /[\r\n]/.test(part) ? "" : (before + text).slice(-NEARBY);
      return part;
    });
    return parts.join("");
  }

  return new Set([
    write(false),
    // An old `&` or `1.` may mean something beside new text, or at the start of a line.
    write(true),
    write(true, (index) => !isWord(index)),
    write(true, (index) => !isWord(index - 1) || !isWord(index) || !isWord(index + 1)),
  ]);
}
