import { diffArrays } from "diff";
import { DIFF_MS } from "../documents.ts";
import { type DocumentPlan, type Draft, draftOf, type Rewrite, rewriteOf } from "../plan.ts";
import type { Records } from "../records.ts";
import { hashOf, type Passage } from "../target.ts";

/** A document as it is, compared with what a change planned for it. */
export interface DocumentState {
  plan: DocumentPlan;
  /** Absent when the document is gone. */
  bytes?: Uint8Array;
  /** Byte for byte as it was when the change was proposed. */
  isUntouched: boolean;
  /** The edits whose new text is there, each with its place now. */
  live: { edit: DocumentPlan["edits"][number]; now: Passage }[];
}

export async function stateOf(records: Records, plan: DocumentPlan): Promise<DocumentState> {
  const { target } = records;
  const bytes = await target.read(plan.document);
  const hash = bytes && hashOf(bytes);
  const state = { plan, bytes, isUntouched: hash === plan.before };
  if (!bytes || state.isUntouched) return { ...state, live: [] };
  if (hash === plan.after) return { ...state, live: plan.edits.map((edit) => ({ edit, now: edit.after })) };

  const segmentsIn = (content: Uint8Array): Segment[] => segmentsOf(content, target.passages(plan.document, content));
  const places = trackPassages(segmentsIn(await records.copy(plan.after)), segmentsIn(bytes));
  const live = plan.edits.flatMap((edit) => {
    const now = places.get(edit.after.start);
    return now ? [{ edit, now }] : [];
  });
  return { ...state, live };
}

export async function statesOf(records: Records, plans: DocumentPlan[]): Promise<DocumentState[]> {
  const states: DocumentState[] = [];
  for (const plan of plans) states.push(await stateOf(records, plan));
  return states;
}

export function isLive({ plan, live }: DocumentState): boolean {
  return live.length === plan.edits.length;
}

/** The document with the live edits taken back, and whatever else has changed left alone. */
export async function withoutEdits(records: Records, { plan, bytes, live }: DocumentState): Promise<Draft | undefined> {
  if (!bytes || live.length === 0) return undefined;
  const { document } = plan;
  if (hashOf(bytes) === plan.after) {
    const edits = plan.edits.map(({ before, after }) => ({ before: after, after: before }));
    return { document, before: bytes, after: await records.copy(plan.before), edits };
  }
  // Not the old bytes, which would overwrite a link that somebody has changed within the passage.
  const rewrites: Rewrite[] = [];
  for (const { edit, now } of live) {
    rewrites.push(await rewriteOf(records.target, document, bytes, now, edit.before.text));
  }
  return draftOf(records.target, document, bytes, rewrites);
}

interface Segment {
  content: string;
  passage?: Passage;
}

/** Passages, and the markup between them, which tells apart two passages that read alike. */
function segmentsOf(bytes: Uint8Array, passages: Passage[]): Segment[] {
  return passages.flatMap((passage, index) => [
    {
      content: `markup ${Buffer.from(bytes.subarray(passages[index - 1]?.end ?? 0, passage.start)).toString("latin1")}`,
    },
    { content: `text ${passage.text}`, passage },
  ]);
}

/** Where each old passage that still reads the same is now, by its old start. */
function trackPassages(old: Segment[], current: Segment[]): Map<number, Passage> {
  const contents = (segments: Segment[]): string[] => segments.map(({ content }) => content);
  const runs = diffArrays(contents(old), contents(current), { timeout: DIFF_MS }) ?? [];
  const places = new Map<number, Passage>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of runs) {
    for (let step = 0; step < count && !added && !removed; step++) {
      const [was, now] = [old[from + step]?.passage, current[to + step]?.passage];
      if (was && now) places.set(was.start, now);
    }
    if (!added) from += count;
    if (!removed) to += count;
  }

  // The rest may have moved. Those that read alike are paired in order, if none of them is missing.
  const taken = new Set(places.values());
  const arrived = byText(current, (passage) => !taken.has(passage));
  for (const [text, left] of byText(old, ({ start }) => !places.has(start))) {
    const found = arrived.get(text) ?? [];
    if (found.length < left.length) continue;
    for (const [index, { start }] of left.entries()) places.set(start, found[index] as Passage);
  }
  return places;
}

function byText(segments: Segment[], isWanted: (passage: Passage) => boolean): Map<string, Passage[]> {
  const groups = new Map<string, Passage[]>();
  for (const { passage } of segments) {
    if (!passage || !isWanted(passage)) continue;
    const group = groups.get(passage.text) ?? [];
    group.push(passage);
    groups.set(passage.text, group);
  }
  return groups;
}
