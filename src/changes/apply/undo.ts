import { messageOf } from "../../core/index.ts";
import type { Skipped } from "../change.ts";
import { namesOf } from "../documents.ts";
import { type Draft, draftOf, isKept, keeping, planOf, proposalOf, type Rewrite } from "../plan.ts";
import { type ChangeRecord, idOf, newRecord, type Records, type Stage } from "../records.ts";
import { type DocumentState, isWritten, statesOf } from "./document-state.ts";
import { withSettledTarget } from "./journal.ts";
import { takenBack } from "./take-back.ts";

interface Reverse {
  stage: Stage;
  drafts?: Draft[];
  skipped?: Skipped[];
}

const failed = (message: string): Reverse => ({ stage: { status: "failed", message } });

/** Proposes the reverse of a change. Asking twice gives one change, unless the first is out of date. */
export function undo(records: Records, id: string): Promise<ChangeRecord> {
  return withSettledTarget(records, async () => {
    const original = await records.get(id);
    const reverse = await reverseOf(records, original).catch((error: unknown) =>
      failed(`No undo could be proposed. ${messageOf(error)}`),
    );
    const { stage, drafts = [], skipped } = reverse;
    let latest: ChangeRecord | undefined;
    for (let count = 0; ; count++) {
      const undoId = idOf("undo", id, count);
      const earlier = await records.find(undoId);
      if (earlier) latest = earlier;
      else if (latest && isStillValid(latest, stage)) return latest;
      else {
        await records.copies(undoId).keepDrafts(drafts);
        const request = { instruction: `Undo: ${original.request.instruction}` };
        return records.add({ ...newRecord(undoId, request, stage), skipped, undoes: id });
      }
    }
  });
}

async function reverseOf(records: Records, original: ChangeRecord): Promise<Reverse> {
  const { id, stage, decision, undoes } = original;
  if (stage.status !== "proposed" || decision?.status !== "applied") {
    return failed("There is nothing to undo, as that change was not applied.");
  }
  const states = await statesOf(records, id, stage.plan.documents);
  const lost = states.filter(hasLostWords).map(({ plan }) => plan.document);
  if (!states.some(isWritten)) {
    return failed(
      lost.length === 0
        ? "There is nothing to undo, as the old text is back already."
        : `There is nothing to undo, as that change's text in ${namesOf(lost)} has been changed since. Undo the later change first, or request a new one.`,
    );
  }

  // To undo an undo brings a change back, and with it what that change relied on.
  const relied = undoes ? await reliedOnBy(records, undoes) : [];
  const kept = new Map(relied.map((state) => [state.plan.document, keptIn(state)]));
  const drafts: Draft[] = [];
  for (const state of states) {
    const draft = await takenBack(records, id, state, kept.get(state.plan.document));
    if (draft) drafts.push(draft);
    kept.delete(state.plan.document);
  }
  for (const { plan, bytes } of relied) {
    const rewrites = kept.get(plan.document);
    if (bytes && rewrites) drafts.push(draftOf(records.target, plan.document, bytes, rewrites));
  }
  const reason = "Some of the change's text there has been changed or removed since, and stays as it is now.";
  const skipped = lost.map((document) => ({ document, reason }));
  return { stage: { status: "proposed", plan: planOf(drafts) }, drafts, skipped };
}

function hasLostWords({ places }: DocumentState): boolean {
  return places.some(({ edit, state }) => !isKept(edit) && state !== "live" && state !== "undone");
}

async function reliedOnBy(records: Records, id: string): Promise<DocumentState[]> {
  const { stage } = await records.get(id);
  const plans = stage.status === "proposed" ? stage.plan.documents : [];
  const withKept = plans.filter(({ edits }) => edits.some(isKept));
  return statesOf(records, id, withKept);
}

function keptIn({ plan, bytes, places }: DocumentState): Rewrite[] {
  return places.flatMap(({ edit, state, live }) => {
    if (!isKept(edit)) return [];
    if (!bytes || state !== "live") {
      throw new Error(`The wording that the change relied on in ${plan.document} has been changed. Request it anew.`);
    }
    return [...new Set(live.map(({ passage }) => passage))].map((passage) => {
      const spans = live.flatMap((each) => (each.passage === passage ? each.span : []));
      return keeping(bytes, passage, edit.spans && spans);
    });
  });
}

function isStillValid({ stage, decision }: ChangeRecord, wanted: Stage): boolean {
  if (decision?.status === "applied") return wanted.status === "failed";
  return decision?.status !== "rejected" && fingerprintOf(stage) === fingerprintOf(wanted);
}

function fingerprintOf(stage: Stage): string {
  return stage.status === "proposed" ? proposalOf(stage.plan).digest : JSON.stringify(stage);
}
