import { messageOf } from "../../core/index.ts";
import type { Applied, Receipt } from "../change.ts";
import { diffOf, namesOf } from "../documents.ts";
import { receipt } from "../receipt.ts";
import type { ChangeRecord, Records } from "../records.ts";
import { type DocumentState, isLive, statesOf } from "./document-state.ts";
import type { Recovery } from "./journal.ts";

/**
 * What is true of a change now, by reading the target. Absent when nothing stands in the way of applying it. Call it
 * while holding the target, or it may see another change half written.
 */
export async function currentReceipt(
  records: Records,
  { id, stage, decision }: ChangeRecord,
  { stuck }: Recovery,
): Promise<Receipt | undefined> {
  const cause = stuck.get(id)?.cause;
  if (cause !== undefined) return interrupted(cause);
  if (decision?.status === "rejected") return decision;
  if (stage.status !== "proposed") return undefined;
  const first = decision?.status === "applied" ? decision : undefined;
  try {
    const states = await statesOf(records, stage.plan.documents);
    return await (first ? sinceApplied(records, states, first) : beforeApplying(records, states));
  } catch (error) {
    if (!first)
      return receipt("failed", `This change wrote nothing, as its documents cannot be read: ${messageOf(error)}`);
    const message = `The change was applied, but whether it is still live cannot be read: ${messageOf(error)}`;
    return { ...receipt("unknown", message), first };
  }
}

export function interrupted(cause: string): Receipt {
  const message = `The change may be live, in whole or in part. Mend the cause and approve it again, which is safe: ${cause}`;
  return receipt("unknown", message);
}

async function beforeApplying(records: Records, states: DocumentState[]): Promise<Receipt | undefined> {
  if (states.every(isLive)) {
    return receipt("already-applied", "The new text is live already: somebody else made the same change.");
  }
  const changed = states.filter(({ isUntouched }) => !isUntouched);
  if (changed.length === 0) return undefined;
  const message = `This change was not applied, because ${namesIn(changed)} changed after it was proposed. Request it again.`;
  return { ...receipt("stale", message), diff: await diffsSince(records, "before", changed) };
}

async function sinceApplied(records: Records, states: DocumentState[], first: Applied): Promise<Receipt> {
  const changed = states.filter((state) => !isLive(state));
  if (changed.length === 0) return { ...receipt("already-applied", "The change is live."), first };
  const message = states.every(({ isUntouched }) => isUntouched)
    ? "The change was applied, and has been undone since."
    : `The change was applied, but its text in ${namesIn(changed)} has been changed since.`;
  return { ...receipt("stale", message), diff: await diffsSince(records, "after", changed), first };
}

async function diffsSince(records: Records, copy: "before" | "after", states: DocumentState[]): Promise<string> {
  let diff = "";
  for (const { plan, bytes } of states) diff += diffOf(plan.document, await records.copy(plan[copy]), bytes);
  return diff;
}

function namesIn(states: DocumentState[]): string {
  return namesOf(states.map(({ plan }) => plan.document));
}
