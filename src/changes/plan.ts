import { setImmediate } from "node:timers/promises";
import type { Proposal } from "./change.ts";
import { diffOf } from "./documents.ts";
import type { Span } from "./spans.ts";
import { hashOf, type Passage, type Target } from "./target.ts";

/** One place of a change. If its text stays the same, the change only relies on it. */
export interface PlannedEdit {
  before: Passage;
  after: Passage;
  /** The words of `after` that must stay for it to be live. Without them the whole text must, as where texts agree. */
  spans?: Span[];
}

/** What a proposal does to one document. `before` and `after` are the hashes of its copies. */
export interface DocumentPlan {
  document: string;
  before: string;
  after: string;
  edits: PlannedEdit[];
}

export interface Plan {
  documents: DocumentPlan[];
  diff: string;
}

/** New text for a passage, and the bytes that spell it. */
export interface Rewrite {
  passage: Passage;
  text: string;
  bytes: Uint8Array;
  spans?: Span[];
}

export interface Draft {
  document: string;
  before: Uint8Array;
  after: Uint8Array;
  edits: PlannedEdit[];
}

/** The target cannot hold a new text. */
export class Unwritable extends Error {}

export function isKept({ before, after }: PlannedEdit): boolean {
  return before.text === after.text;
}

/** Makes a passage part of a draft, as it is. */
export function keeping(bytes: Uint8Array, passage: Passage, spans: Span[] | undefined): Rewrite {
  return { passage, text: passage.text, bytes: bytes.subarray(passage.start, passage.end), spans };
}

/** A target may read the whole document for each passage, so other work gets a turn first. */
export async function rewriteOf(
  target: Target,
  document: string,
  bytes: Uint8Array,
  passage: Passage,
  text: string,
): Promise<Rewrite> {
  await setImmediate();
  const encoded = target.encode(document, bytes, passage, text);
  if (!encoded.ok) throw new Unwritable(`the document cannot hold the new text (${encoded.reason.replace(/\.$/, "")})`);
  return { passage, text, bytes: encoded.bytes };
}

function spliced(before: Uint8Array, rewrites: Rewrite[]): Uint8Array {
  const pieces: Uint8Array[] = [];
  let position = 0;
  for (const { passage, bytes } of rewrites.toSorted((a, b) => a.passage.start - b.passage.start)) {
    pieces.push(before.subarray(position, passage.start), bytes);
    position = passage.end;
  }
  return Buffer.concat([...pieces, before.subarray(position)]);
}

/** Throws unless `after` reads as the rewrites intend, there and everywhere else. */
export function draftOf(
  target: Target,
  document: string,
  before: Uint8Array,
  rewrites: Rewrite[],
  after = spliced(before, rewrites),
): Draft {
  const byStart = new Map(rewrites.map((rewrite) => [rewrite.passage.start, rewrite]));
  const old = target.passages(document, before);
  const reread = target.passages(document, after);
  const edits: Draft["edits"] = [];
  const readsRight = old.every((passage, index) => {
    const [rewrite, now] = [byStart.get(passage.start), reread[index]];
    if (rewrite && now) edits.push({ before: passage, after: now, spans: rewrite.spans });
    return now?.text === (rewrite ?? passage).text;
  });
  if (!readsRight || reread.length !== old.length || edits.length !== rewrites.length) {
    throw new Error(`The new text would not read as intended in ${document}. Ask for other wording.`);
  }
  return { document, before, after, edits };
}

export function planOf(drafts: Draft[]): Plan {
  const written = drafts.filter(({ edits }) => !edits.every(isKept));
  return {
    documents: drafts.map((draft) => ({ ...draft, before: hashOf(draft.before), after: hashOf(draft.after) })),
    diff: written.map(({ document, before, after }) => diffOf(document, before, after)).join(""),
  };
}

export function proposalOf({ documents, diff }: Plan): Proposal {
  const places = documents.flatMap(({ document, edits }) =>
    edits.map(({ before: { start, end, text }, after }) => ({ document, start, end, before: text, after: after.text })),
  );
  const hashes = documents.map(({ document, before, after }) => [document, before, after]);
  return {
    digest: hashOf(JSON.stringify([hashes, places])),
    edits: places.filter(({ before, after }) => before !== after),
    kept: places.flatMap(({ document, before, after }) => (before === after ? { document, text: before } : [])),
    diff,
  };
}
