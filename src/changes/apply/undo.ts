import { messageOf } from "../../core/index.ts";
import { namesOf } from "../documents.ts";
import { type Draft, planOf, proposalOf } from "../plan.ts";
import { type ChangeRecord, idOf, newRecord, type Records, type Stage } from "../records.ts";
import { isLive, statesOf, withoutEdits } from "./document-state.ts";
import { withSettledTarget } from "./journal.ts";

/** Proposes the reverse of a change. Asking twice gives one change, unless the first is out of date. */
export function undo(records: Records, id: string): Promise<ChangeRecord> {
  return withSettledTarget(records, async () => {
    const original = await records.get(id);
    const stage = await reverseOf(records, original).catch(
      (error: unknown): Stage => ({ status: "failed", message: `No undo could be proposed. ${messageOf(error)}` }),
    );
    let latest: ChangeRecord | undefined;
    for (let count = 0; ; count++) {
      const undoId = idOf("undo", id, count);
      const earlier = await records.find(undoId);
      if (earlier) latest = earlier;
      else if (latest && isStillValid(latest, stage)) return latest;
      else return records.add(newRecord(undoId, { instruction: `Undo: ${original.request.instruction}` }, stage));
    }
  });
}

async function reverseOf(records: Records, { stage, decision }: ChangeRecord): Promise<Stage> {
  if (stage.status !== "proposed" || decision?.status !== "applied") {
    return { status: "failed", message: "There is nothing to undo, as that change was not applied." };
  }
  const states = await statesOf(records, stage.plan.documents);
  const changed = states.filter((state) => !isLive(state)).map(({ plan }) => plan.document);
  if (changed.length > 0) {
    const message = `That change cannot be undone, as its text in ${namesOf(changed)} has been changed since. Undo the later change first, or request a new one.`;
    return { status: "failed", message };
  }
  const drafts: Draft[] = [];
  for (const state of states) {
    const draft = await withoutEdits(records, state);
    if (draft) drafts.push(draft);
  }
  return { status: "proposed", plan: await planOf(drafts, (bytes) => records.keep(bytes)) };
}

function isStillValid({ stage, decision }: ChangeRecord, wanted: Stage): boolean {
  if (decision?.status === "applied") return wanted.status === "failed";
  return decision?.status !== "rejected" && fingerprintOf(stage) === fingerprintOf(wanted);
}

function fingerprintOf(stage: Stage): string {
  return stage.status === "proposed" ? proposalOf(stage.plan).digest : JSON.stringify(stage);
}
