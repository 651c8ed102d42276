import { align } from "../align.ts";
import type { Passage } from "../target.ts";
import { type Gap, pairEdited } from "./pair-edited.ts";

/** One version of a document. */
interface Version {
  bytes: Uint8Array;
  passages: Passage[];
}

/** What has become of each old passage, by its start: one passage, several if it was divided, or none. */
export function successorsOf(old: Version, now: Version): Map<number, Passage[]> {
  const successors = new Map<number, Passage[]>();
  const gaps: Gap[] = [];
  let [from, to] = [0, 0];
  for (const [left, right] of align(segmentsOf(old), segmentsOf(now))) {
    if (left % 2 === 0) continue;
    const [was, is] = [left >> 1, right >> 1];
    gaps.push({ old: old.passages.slice(from, was), now: now.passages.slice(to, is) });
    successors.set((old.passages[was] as Passage).start, now.passages.slice(is, is + 1));
    [from, to] = [was + 1, is + 1];
  }
  gaps.push({ old: old.passages.slice(from), now: now.passages.slice(to) });

  // The rest may have moved. Those that read alike are paired in order, if none of them is missing.
  const arrived = byText(gaps.flatMap((gap) => gap.now));
  for (const [text, left] of byText(gaps.flatMap((gap) => gap.old))) {
    const found = arrived.get(text) ?? [];
    if (found.length < left.length) continue;
    for (const [index, { start }] of left.entries()) successors.set(start, found.slice(index, index + 1));
  }

  const taken = new Set([...successors.values()].flat());
  const rest = gaps.map((gap) => ({
    old: gap.old.filter(({ start }) => !successors.has(start)),
    now: gap.now.filter((passage) => !taken.has(passage)),
  }));
  for (const [{ start }, is] of pairEdited(rest, [...old.passages, ...now.passages])) {
    successors.set(start, [...(successors.get(start) ?? []), is]);
  }
  return successors;
}

/** Each passage after the markup before it, which tells apart two passages that read alike. */
function segmentsOf({ bytes, passages }: Version): string[] {
  return passages.flatMap(({ start, text }, index) => [
    `markup ${Buffer.from(bytes.subarray(passages[index - 1]?.end ?? 0, start)).toString("latin1")}`,
    `text ${text}`,
  ]);
}

function byText(passages: Passage[]): Map<string, Passage[]> {
  const groups = new Map<string, Passage[]>();
  for (const passage of passages) {
    const group = groups.get(passage.text) ?? [];
    group.push(passage);
    groups.set(passage.text, group);
  }
  return groups;
}
