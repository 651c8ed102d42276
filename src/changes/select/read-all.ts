import { messageOf } from "../../core/index.ts";
import type { Skipped } from "../change.ts";
import type { Target } from "../target.ts";
import type { DocumentPassages } from "./selection.ts";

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
