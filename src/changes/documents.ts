import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { decodeText } from "../core/index.ts";

/** Comparing two texts with little in common takes quadratic time. */
export const DIFF_MS = 2000;

/** A unified diff. `after` is absent when the document is gone. */
export function diffOf(document: string, before: Uint8Array, after: Uint8Array | undefined): string {
  if (!after) return `--- ${document}\n+++ /dev/null\n`;
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY, timeout: DIFF_MS };
  const patch = createTwoFilesPatch(
    document,
    document,
    decodeText(before),
    decodeText(after),
    undefined,
    undefined,
    options,
  );
  return patch ?? `--- ${document}\n+++ ${document}\nToo much has changed to be shown.\n`;
}

/** For a message, which must stay short however many there are. */
export function namesOf(documents: string[]): string {
  const more = documents.length > 5 ? ` and ${documents.length - 5} more` : "";
  return documents.slice(0, 5).join(", ") + more;
}
