import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from "diff";
import { decodeText } from "../core/index.ts";
import { align } from "./align.ts";

/** A unified diff, with one line of context. `after` is absent when the document is gone. */
export function diffOf(document: string, before: Uint8Array, after: Uint8Array | undefined): string {
  if (!after) return `--- ${document}\n+++ /dev/null\n`;
  const lines = markedLines(linesOf(before), linesOf(after));
  const hunks: StructuredPatchHunk[] = [];
  let hunk: StructuredPatchHunk | undefined;
  let [oldStart, newStart] = [1, 1];
  for (const [index, line] of lines.entries()) {
    const [inOld, inNew] = [Number(line[0] !== "+"), Number(line[0] !== "-")];
    if (lines.slice(Math.max(0, index - 1), index + 2).every((near) => near[0] === " ")) hunk = undefined;
    else {
      hunk ??= { oldStart, oldLines: 0, newStart, newLines: 0, lines: [] };
      if (hunk.lines.length === 0) hunks.push(hunk);
      hunk.lines.push(...(line.endsWith("\n") ? [line.slice(0, -1)] : [line, "\\ No newline at end of file"]));
      hunk.oldLines += inOld;
      hunk.newLines += inNew;
    }
    oldStart += inOld;
    newStart += inNew;
  }
  const names = { oldFileName: document, newFileName: document, oldHeader: undefined, newHeader: undefined };
  return formatPatch({ ...names, hunks }, FILE_HEADERS_ONLY);
}

function linesOf(bytes: Uint8Array): string[] {
  return decodeText(bytes).match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Every line of both, after a space, a minus or a plus. */
function markedLines(old: string[], now: string[]): string[] {
  const lines: string[] = [];
  let [from, to] = [0, 0];
  for (const [left, right] of [...align(old, now), [old.length, now.length] as const]) {
    while (from < left) lines.push(`-${old[from++]}`);
    while (to < right) lines.push(`+${now[to++]}`);
    if (left < old.length) lines.push(` ${old[left]}`);
    [from, to] = [left + 1, right + 1];
  }
  return lines;
}

/** For a message, which must stay short however many there are. */
export function namesOf(documents: string[]): string {
  const names = [...new Set(documents)];
  const more = names.length > 5 ? ` and ${names.length - 5} more` : "";
  return names.slice(0, 5).join(", ") + more;
}
