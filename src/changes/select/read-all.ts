import { decodeText, messageOf } from "../../core/index.ts";
import type { Skipped } from "../change.ts";
import type { Target } from "../target.ts";
import type { DocumentPassages } from "./selection.ts";
import { countOf } from "./words.ts";

/** A document that cannot be read is skipped, unless the request names it or no other can be read. */
export async function readAll(
  target: Target,
  names: string[],
  areNamed: boolean,
): Promise<{ read: DocumentPassages[]; unreadable: Skipped[] }> {
  const read: DocumentPassages[] = [];
  const unreadable: Skipped[] = [];
  for (const document of names) {
    try {
      const bytes = await target.read(document);
      if (bytes) read.push({ document, bytes, passages: target.passages(document, bytes) });
    } catch (error) {
      if (areNamed || unreadable.length === names.length - 1) throw error;
      unreadable.push({ document, reason: messageOf(error) });
    }
  }
  return { read, unreadable };
}

/** The documents in which a phrase that is to be replaced will stay, since it stands outside their passages. */
export function withPhraseOutsidePassages(read: DocumentPassages[], phrases: string[]): Skipped[] {
  if (phrases.length === 0) return [];
  return read.flatMap(({ document, bytes, passages }) => {
    const starts = [0, ...passages.map(({ end }) => end)];
    const outside = starts.map((start, index) => decodeText(bytes.subarray(start, passages[index]?.start))).join("\0");
    const phrase = phrases.find((each) => countOf(each, outside) > 0);
    if (phrase === undefined) return [];
    const reason = `"${phrase}" stays where text is never edited, such as in an attribute, an address, code or protected text. Change it there by hand, if it is meant.`;
    return { document, reason };
  });
}
