import { messageOf } from "../../core/index.ts";
import type { Applied, Place, Receipt } from "../change.ts";
import type { Copies } from "../copies.ts";
import { diffOf, namesOf } from "../documents.ts";
import { isKept } from "../plan.ts";
import { receipt } from "../receipt.ts";
import type { ChangeRecord, Records } from "../records.ts";
import { type DocumentState, isLive, isWritten, statesOf } from "./document-state.ts";
import type { Recovery } from "./journal.ts";

/**
 * What is true of a change now, by reading the target. Absent when nothing stands in the way of applying it. Call it
 * while holding the target, or it may see another change half written.
 */
export async function currentReceipt(
  records: Records,
  { id, stage, decision, undoes }: ChangeRecord,
  { stuck }: Recovery,
): Promise<Receipt | undefined> {
  const cause = stuck.get(id)?.cause;
  if (cause !== undefined) return interrupted(cause);
  if (decision?.status === "rejected") return decision;
  if (stage.status !== "proposed") return undefined;
  const first = decision?.status === "applied" ? decision : undefined;
  try {
    const states = await statesOf(records, id, stage.plan.documents);
    const copies = records.copies(id);
    return await (first ? sinceApplied(copies, states, first) : beforeApplying(copies, states, undoes !== undefined));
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

async function beforeApplying(copies: Copies, states: DocumentState[], isUndo: boolean): Promise<Receipt | undefined> {
  const places = placesOf(states);
  if (states.every(isLive)) {
    return {
      ...receipt("already-applied", "The new text is live already: somebody else made the same change."),
      places,
    };
  }
  const changed = states.filter(({ isUntouched }) => !isUntouched);
  if (changed.length === 0) return undefined;
  const names = namesOf(changed.map(({ plan }) => plan.document));
  const message = isUndo
    ? `This undo was not applied, because ${names} changed after it was proposed. Ask for a fresh undo.`
    : `This change was not applied, because ${names} changed after it was proposed. Request it again.`;
  return { ...receipt("stale", message), diff: await diffsSince(copies, "before", changed), places, partly: false };
}

async function sinceApplied(copies: Copies, states: DocumentState[], first: Applied): Promise<Receipt> {
  const places = placesOf(states);
  const changed = states.filter((state) => !isLive(state));
  if (changed.length === 0) return { ...receipt("already-applied", "The change is live."), places, first };
  const partly = states.some(isWritten);
  const diff = await diffsSince(copies, "after", changed);
  return { ...receipt("stale", partly ? partlyLive(places) : noLongerLive(places)), diff, places, partly, first };
}

function partlyLive(places: Place[]): string {
  const where = (isWanted: (place: Place) => boolean): string =>
    namesOf(places.filter(isWanted).map(({ document }) => document));
  const standing = where(({ kept, state }) => !kept && (state === "live" || state === "partly"));
  const lost = where(({ kept, state }) => !kept && state !== "live");
  const relied = where(({ kept, state }) => kept && state !== "live");
  const causes = [lost && `text that it wrote in ${lost}`, relied && `the wording that it relies on in ${relied}`];
  return `The change is only partly live. Its text stands in ${standing}, but somebody has since changed ${causes.filter(Boolean).join(", and ")}.`;
}

function noLongerLive(places: Place[]): string {
  const written = places.filter(({ kept }) => !kept);
  if (written.every(({ state }) => state === "undone")) return "The change was applied, and has been undone since.";
  return `The change was applied, but its text in ${namesOf(written.map(({ document }) => document))} has been changed since.`;
}

function placesOf(states: DocumentState[]): Place[] {
  return states.flatMap(({ plan: { document }, places }) =>
    places.map(({ edit, state, now }) => {
      const texts = now.toSorted((a, b) => a.start - b.start).map(({ text }) => text);
      return {
        document,
        text: edit.after.text,
        ...(now.length > 0 && { now: texts.join(" … ") }),
        state,
        kept: isKept(edit),
      };
    }),
  );
}

async function diffsSince(copies: Copies, copy: "before" | "after", states: DocumentState[]): Promise<string> {
  let diff = "";
  for (const { plan, bytes } of states) diff += diffOf(plan.document, await copies.read(plan[copy]), bytes);
  return diff;
}
