import { type Draft, draftOf, isKept, type PlannedEdit, type Rewrite, rewriteOf } from "../plan.ts";
import type { Records } from "../records.ts";
import { reversed, type Span } from "../spans.ts";
import { hashOf, type Passage } from "../target.ts";
import type { DocumentState } from "./document-state.ts";

/** The document without a change's live words, and with whatever else has changed. The draft relies on `kept`. */
export async function takenBack(
  records: Records,
  id: string,
  state: DocumentState,
  kept: Rewrite[] = [],
): Promise<Draft | undefined> {
  const { plan, bytes } = state;
  if (!bytes) return undefined;
  // By passage, since somebody may have joined two.
  const live = new Map<Passage, { spans: Span[]; edit: PlannedEdit }>();
  for (const { edit, live: found } of state.places.filter(({ edit }) => !isKept(edit))) {
    for (const { passage, span } of found) {
      live.set(passage, { edit, spans: [...(live.get(passage)?.spans ?? []), span] });
    }
  }
  if (live.size + kept.length === 0) return undefined;

  // The old copy brings back every byte. After a later edit, it would overwrite that.
  const old = hashOf(bytes) === plan.after ? await records.copies(id).read(plan.before) : undefined;
  const rewrites = [...kept];
  for (const [passage, { edit, spans }] of live) {
    const back = reversed(passage.text, spans);
    const rewrite = old
      ? { passage, text: back.text, bytes: old.subarray(edit.before.start, edit.before.end) }
      : await rewriteOf(records.target, plan.document, bytes, passage, back.text);
    rewrites.push({ ...rewrite, spans: edit.spans && back.spans });
  }
  return draftOf(records.target, plan.document, bytes, rewrites, old);
}
