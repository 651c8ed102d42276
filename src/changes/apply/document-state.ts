import type { Place } from "../change.ts";
import { type DocumentPlan, isKept, type PlannedEdit } from "../plan.ts";
import type { Records } from "../records.ts";
import { follow, reversed, type Span } from "../spans.ts";
import { hashOf, type Passage } from "../target.ts";
import { successorsOf } from "./successors.ts";

/** One place of a change, as it is now. */
interface PlaceState {
  edit: PlannedEdit;
  state: Place["state"];
  /** What the passage has become. */
  now: Passage[];
  /** The change's words that are still there. */
  live: { passage: Passage; span: Span }[];
}

/** A document as it is, compared with what a change planned for it. */
export interface DocumentState {
  plan: DocumentPlan;
  /** Absent when the document is gone. */
  bytes?: Uint8Array;
  /** Byte for byte as it was when the change was proposed. */
  isUntouched: boolean;
  places: PlaceState[];
}

export async function stateOf(records: Records, id: string, plan: DocumentPlan): Promise<DocumentState> {
  const { target } = records;
  const bytes = await target.read(plan.document);
  const hash = bytes && hashOf(bytes);
  const stateWith = (successors: (edit: PlannedEdit) => Passage[]): DocumentState => {
    const places = plan.edits.map((edit) => placeOf(edit, successors(edit)));
    return { plan, bytes, isUntouched: hash === plan.before, places };
  };
  if (!bytes) return stateWith(() => []);
  if (hash === plan.after) return stateWith(({ after }) => [after]);
  if (hash === plan.before) return stateWith(({ before }) => [before]);

  const versionOf = (content: Uint8Array) => ({ bytes: content, passages: target.passages(plan.document, content) });
  const now = versionOf(bytes);
  const since = async (copy: string) => successorsOf(versionOf(await records.copies(id).read(copy)), now);
  const successors = await since(plan.after);
  // A passage that got its old text back, and was moved as well, is known only by that text.
  const lost = plan.edits.filter((edit) => !isKept(edit) && !successors.has(edit.after.start));
  if (lost.length > 0) {
    const [ofOld, taken] = [await since(plan.before), new Set([...successors.values()].flat())];
    for (const { before, after } of lost) {
      successors.set(after.start, ofOld.get(before.start)?.filter((passage) => !taken.has(passage)) ?? []);
    }
  }
  return stateWith(({ after }) => successors.get(after.start) ?? []);
}

export async function statesOf(records: Records, id: string, plans: DocumentPlan[]): Promise<DocumentState[]> {
  const states: DocumentState[] = [];
  for (const plan of plans) states.push(await stateOf(records, id, plan));
  return states;
}

export function isLive({ places }: DocumentState): boolean {
  return places.every(({ state }) => state === "live");
}

/** Whether any of the words that the change wrote are there. */
export function isWritten({ places }: DocumentState): boolean {
  return places.some(({ edit, live }) => !isKept(edit) && live.length > 0);
}

function placeOf(edit: PlannedEdit, now: Passage[]): PlaceState {
  const { before, after, spans } = edit;
  const without = (state: Place["state"]): PlaceState => ({ edit, state, now, live: [] });
  if (now.length === 0) return without("gone");
  if (!isKept(edit) && now.length === 1 && now[0]?.text === before.text) return without("undone");
  if (!spans) {
    const passage = now.find(({ text }) => text === after.text);
    const span = { start: 0, end: after.text.length, was: before.text };
    return passage ? { edit, state: "live", now, live: [{ passage, span }] } : without("changed");
  }
  const live = found(spans, after.text, now);
  if (live.length === spans.length) return { edit, state: "live", now, live };
  if (found(reversed(after.text, spans).spans, before.text, now).length === spans.length) return without("undone");
  return live.length > 0 ? { edit, state: "partly", now, live } : without("changed");
}

/** Each span in the first of the passages that has it. */
function found(spans: Span[], text: string, passages: Passage[]): PlaceState["live"] {
  const inEach = passages.map((passage) => follow(spans, text, passage.text).map((span) => span && { passage, span }));
  return spans.flatMap((_, index) => inEach.find((each) => each[index])?.[index] ?? []);
}
