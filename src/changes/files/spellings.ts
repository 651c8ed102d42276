import { type Format, textOf } from "./atom.ts";
import type { Piece } from "./reword.ts";

/** More than any escape looks at. */
const NEARBY = 12;

/** Ways to write the pieces, from the plainest to the one least likely to combine with what is around it. */
export function spellings(pieces: Piece[], source: string, { escape: escaped, reference }: Format): Set<string> {
  const texts = pieces.map((piece) => (typeof piece === "string" ? piece : textOf(piece)));
  const isWord = (index: number): boolean => /^[\p{L}\p{N} ]$/u.test(texts[index] ?? "");

  /** Entities, marks and white space that stay are always copied. Other characters that stay are, unless `all`. */
  function write(all: boolean, needsReference: (index: number) => boolean = () => false): string {
    let before = "";
    const parts = pieces.map((piece, index) => {
      const text = texts[index] ?? "";
      let part = typeof piece === "string" ? piece : source.slice(piece.start, piece.end);
      if (typeof piece === "string" || (all && part === text)) {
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
